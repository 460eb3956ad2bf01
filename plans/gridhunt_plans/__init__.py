"""How a search splits into jobs. Plans are pure: no clock, store or transport."""
