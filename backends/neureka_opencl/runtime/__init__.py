"""A device and its memory: drivers, limits, the queue, buffers, built programs and error flags."""
