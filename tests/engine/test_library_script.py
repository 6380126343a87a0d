import json
import subprocess

from annotator.design.libraries import npm
from tests import samples

CHECK = """
import { inAscii } from "./scoring/engine/render/bundler/build-library.mjs";
const scripts = JSON.parse(process.argv[1]);
console.log(JSON.stringify(scripts.map((script) => [inAscii(script), eval(inAscii(script))])));
"""
VALUES = {
    '"a：b".replace(/[:|：]/, "-")': "a-b",
    r'/^\。$/.test("。")': True,
    r'/^\\。$/.test("\\。")': True,
    '/^[😀-😎]$/u.test("😃")': True,
    "((parts) => parts[0])`é\\n`": "é\n",
}


def test_a_library_s_script_means_the_same_in_ascii():
    command = [npm.node(), "--input-type=module", "--eval", CHECK, json.dumps(list(VALUES))]

    scripts, values = zip(*json.loads(subprocess.check_output(command, cwd=samples.ROOT)), strict=True)

    assert all(map(str.isascii, scripts))
    assert list(values) == list(VALUES.values())
