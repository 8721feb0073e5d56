"""The derivability filter: can a slide's line be derived from its paper? Section 4.3 of the D2S paper."""
