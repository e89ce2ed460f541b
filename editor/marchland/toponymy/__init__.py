"""Place names: finding what there is to name, and naming it."""
