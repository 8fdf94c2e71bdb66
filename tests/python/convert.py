"""convert.py IN... OUT: converts through the package, for the corpus's score."""

import sys

import meshkiln

try:
    meshkiln.load(*sys.argv[1:-1]).save(sys.argv[-1])
except meshkiln.Error as error:
    sys.exit(str(error))
