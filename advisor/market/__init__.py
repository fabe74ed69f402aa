"""Assets, events and price sources."""
