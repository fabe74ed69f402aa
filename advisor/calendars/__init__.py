"""What goes by date: events, business days, the IOF and the days that legal rules take."""
