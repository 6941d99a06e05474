"""The trusted side: it starts guests, holds them to their limits, and believes nothing they say."""
