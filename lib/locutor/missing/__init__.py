"""Missing-feature methods: masks, and ways to recognise a speaker through them."""
