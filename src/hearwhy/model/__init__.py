"""A front end, a network and a card, saved and used as one."""
