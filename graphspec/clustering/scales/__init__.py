"""Groups at every scale, found by moving nodes: any k, the finest groups, and the hierarchy."""
