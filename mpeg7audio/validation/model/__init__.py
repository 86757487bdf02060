"""What a schema says, in the form from which faults are explained.

libxml2 gives verdicts but keeps the schema's structure to itself. A general XSD library takes a
second to load one, so this reads a definition only when a document needs it. It checks nothing:
libxml2 has already accepted the schema.
"""
