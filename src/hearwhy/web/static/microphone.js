// The microphone as it is: the browser's own cleaning would change jitter, shimmer and noise.

const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, voiceIsolation: false, channelCount: 1 };
const METER_BLOCKS = 20;
const CAUSES = {
  NotAllowedError: "The browser may not use the microphone. Allow it in the address bar, or add files below.",
  NotFoundError: "No microphone was found. Plug one in, or add files below.",
};
const OTHER_CAUSE = "The microphone cannot be started. Close any other program that uses it, or add files below.";

export class Microphone {
  blocks = null;
  length = 0;
  isLost = false;

  // `lost` is called once, when it is unplugged or taken away.
  static async open(showLevel, lost) {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: RAW }).catch((error) => {
      throw new Error(CAUSES[error.name] ?? OTHER_CAUSE);
    });
    const microphone = new Microphone(stream.getAudioTracks()[0]);
    try {
      await microphone.#listen(stream, showLevel);
    } catch {
      microphone.close();
      throw new Error(OTHER_CAUSE);
    }
    const lose = () => {
      if (microphone.isLost) return;
      microphone.close();
      lost();
    };
    microphone.track.addEventListener("ended", lose);
    microphone.track.addEventListener("mute", lose);
    microphone.context.addEventListener("statechange", () => microphone.context.state !== "running" && lose());
    return microphone;
  }

  constructor(track) {
    const settings = track.getSettings();
    this.track = track;
    this.context = new AudioContext({ sampleRate: settings.sampleRate });
    this.isCleaned = Object.keys(RAW).some((name) => settings[name] === true);
  }

  async #listen(stream, showLevel) {
    await this.context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    this.capture = new AudioWorkletNode(this.context, "capture", { numberOfOutputs: 0 });
    let peak = 0;
    let count = 0;
    this.capture.port.onmessage = ({ data }) => {
      this.blocks?.push(data);
      this.length += data.length;
      peak = data.reduce((most, each) => Math.max(most, Math.abs(each)), peak);
      if (++count % METER_BLOCKS) return;
      showLevel(20 * Math.log10(peak + 1e-6));
      peak = 0;
    };
    this.source = this.context.createMediaStreamSource(stream);
    this.source.connect(this.capture);
    await this.context.resume();
  }

  close() {
    if (this.isLost) return;
    this.isLost = true;
    this.track.stop();
    this.context.close();
  }

  get isWorking() {
    return !this.isLost && this.track.readyState === "live" && !this.track.muted;
  }

  get seconds() {
    return this.length / this.context.sampleRate;
  }

  start() {
    this.blocks = [];
    this.length = 0;
  }

  // A WAV file of 32-bit floats, which is what the browser was given. If the microphone was lost, the header promises a
  // second more than there is, so that every reader of the file finds it cut short.
  stop() {
    const { blocks } = this;
    const rate = this.context.sampleRate;
    const size = 4 * (this.length + (this.isWorking ? 0 : rate));
    this.blocks = null;
    const whole = (...values) => new Uint32Array(values);
    const format = [whole(16), new Uint16Array([3, 1]), whole(rate, 4 * rate), new Uint16Array([4, 32])];
    return new Blob(["RIFF", whole(36 + size), "WAVEfmt ", ...format, "data", whole(size), ...blocks], { type: "audio/wav" });
  }
}
