"""From statements and a draft to an answer: the two gates, rendering and delivery."""
