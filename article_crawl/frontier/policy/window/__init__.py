"""What dates, orders and page numbers say about a window of time. Pure. Days are ordinals."""
