"""Correcting sentences by keyboard. The browser only sends keys and shows what comes back."""
