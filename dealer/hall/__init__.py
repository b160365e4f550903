"""Where games are played: the table loop, the seats and the connections behind them."""
