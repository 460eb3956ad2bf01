"""The one scheduler, which knows no puzzle. It runs in whichever process owns the store."""
