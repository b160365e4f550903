"""The drawing of a card table, which the browser seat and the dealer's pages share."""
