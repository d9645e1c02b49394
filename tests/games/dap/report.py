import json
import os
import sys

names = ("ADDED", "REMOVED", "FROM_FILE")
facts = {"argv": sys.argv[1:], "cwd": os.getcwd(), "optimize": sys.flags.optimize}
print(json.dumps(facts | {name: os.environ.get(name) for name in names}))  # @report
