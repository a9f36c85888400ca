"""What the measures of every outcome share: samples, scores that carry their own error, and intervals."""
