"""Attribution methods, and the tests of their faithfulness."""
