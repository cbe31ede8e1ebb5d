"""Reading what a submission printed: text, to tokens, to a layout, to its faults."""
