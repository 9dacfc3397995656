"""Every phrase and label, once, and the catalogues that translate them."""
