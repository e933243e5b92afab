"""The measures of a partition: cuts with their lower bounds, agreement and enrichment."""
