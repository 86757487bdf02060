"""Quality control: the flags that a survey of a recording raises."""
