"""Where a query and the indexed recordings hold the same sound.

`fingerprint` makes the numbers, and `outlines` a coarse copy of them. `scanning` and `keys` use the
copy to nominate places. `following` checks each place, and follows a match to both of its ends, by
its `agreement` and its `evidence`. `finder` puts these steps together, `occurrences` sums up what
it finds, and `sources` joins both to the entries of an index.
"""
