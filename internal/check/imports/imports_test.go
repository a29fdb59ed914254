package imports

import "testing"

var folder = map[string][]byte{
	"a.py":    []byte("import numpy as np\nfrom .util import helper\nfrom io import open\n"),
	"util.ts": []byte("export function clamp(n: number) {\n  return n;\n}\nexport interface Shape {}\n"),
	"b.ts":    []byte("import { z } from 'zod';\nimport { Response } from 'express';\nimport { clamp } from './util.js';\n"),
}

const same = "unchanged"

var cases = []struct{ path, before, after, want string }{
	{"m.py", "\"\"\"Doc.\"\"\"\n\n# Why.\ndef f():\n    pass\n", "\"\"\"Doc.\"\"\"\n\n# Why.\ndef f():\n    with contextlib.suppress(OSError):\n        pass\n",
		"\"\"\"Doc.\"\"\"\n\nimport contextlib\n\n\n# Why.\ndef f():\n    with contextlib.suppress(OSError):\n        pass\n"},
	{"m.py", "import os\nimport sys\n\nA = os.path.join(sys.prefix)\n", "import os\nimport sys\n\nA = Path(sys.prefix)\n",
		"import sys\nfrom pathlib import Path\n\nA = Path(sys.prefix)\n"},
	{"m.py", "from typing import Dict, List\n\nA: Dict[str, List]\n", "from typing import Dict, List\n\nA: Dict[str, Any] = {}\n",
		"from typing import Any, Dict\n\nA: Dict[str, Any] = {}\n"},
	{"m.py", "from x import (\n    a,\n    b,\n)\n\nA = a, b\n", "from x import (\n    a,\n    b,\n)\n\nA = a\n", "from x import (\n    a,\n)\n\nA = a\n"},
	{"m.py", "from __future__ import annotations\n\nA = 1\n", "from __future__ import annotations\n\nA = helper(np.e, open(re.I))\n",
		"from __future__ import annotations\n\nimport re\n\nimport numpy as np\n\nfrom .util import helper\n\nA = helper(np.e, open(re.I))\n"},
	{"m.py", "import os\n\n\ndef f():\n    return os.sep\n", "import os\n\n\ndef f():\n    return 1\n", "def f():\n    return 1\n"},
	{"m.py", "A = 1\n", "import re\nimport re\nA = re.I\n", "import re\nA = re.I\n"},
	{"m.py", "import os\nA = 1\n", "import os\nA = 2\n", same},
	{"m.py", "import os\nA = os\n", "import os\n__all__ = ['os']\n", same},
	{"m.py", "import os  # noqa\nA = os\n", "import os  # noqa\nA = 1\n", same},
	{"__init__.py", "import os\nA = os\n", "import os\nA = 1\n", same},
	{"m.py", "", "def f(time, *, chain):\n    for json, Path in time.all():\n        string = g(partial=json.a)\n        yield string.b, chain, Path\n", same},
	{"m.py", "from x import *\n", "from x import *\nA = Path()\n", same},

	{"m.ts", "import { a, b } from './x';\nexport const A = a(b);\n", "import { a, b } from './x';\nexport const A = b;\n",
		"import { b } from './x';\nexport const A = b;\n"},
	{"m.ts", "import d, { a } from 'x'\nexport const A = d(a)\n", "import d, { a } from 'x'\nexport const A = d()\n", "import d from 'x'\nexport const A = d()\n"},
	{"m.ts", "import d, { a } from 'x'\nexport const A = d(a)\n", "import d, { a } from 'x'\nexport const A = a\n", "import { a } from 'x'\nexport const A = a\n"},
	{"m.ts", "import 'x';\nimport a from 'a';\n\nf(a);\n", "import 'x';\nimport a from 'a';\n\nf();\n", "import 'x';\n\nf();\n"},
	{"m.ts", "export const A = 1;\n", "export const A: Shape = clamp(z.x(path.sep), new Response(''));\n",
		"import { z } from 'zod';\nimport * as path from 'node:path';\nimport type { Shape } from './util.js';\nimport { clamp } from './util.js';\n\n" +
			"export const A: Shape = clamp(z.x(path.sep), new Response(''));\n"},
	{"m.ts", "export {};\n", "export function f(z: number, { clamp }: T) {\n  return [z, clamp].map((path) => path.x);\n}\n", same},
	{"m.js", "const a = 1;\n", "const a = path.sep;\n", same},
	{"m.tsx", "import React from 'react';\nexport const A = React.x;\n", "import React from 'react';\nexport const A = <p>it's</p>;\n", same},
}

func mend(path, before, after string) string {
	return string(Mend(path, []byte(before), []byte(after), func() map[string][]byte { return folder }))
}

func TestMend(t *testing.T) {
	for _, c := range cases {
		if c.want == same {
			c.want = c.after
		}
		if got := mend(c.path, c.before, c.after); got != c.want {
			t.Errorf("%s:\n%s\nbecame:\n%s\nwant:\n%s", c.path, c.after, got, c.want)
		}
	}
}

func FuzzMend(f *testing.F) {
	for _, c := range cases {
		f.Add(c.path, c.before, c.after)
	}
	f.Fuzz(func(t *testing.T, path, before, after string) {
		mend(path, before, after)
		if got := mend(path, after, after); got != after {
			t.Errorf("with no edit, %q became %q", after, got)
		}
	})
}
