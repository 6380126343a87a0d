"""Small design exports, their renders, and a server of our own for what imports download."""

import json
import threading
import zipfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

from PIL import Image, ImageDraw

from annotator.design.exports.sources import parts_on_disk

LEFT, TOP = -17119.25, 310.5
WHITE = {"type": "SOLID", "color": {"r": 1, "g": 1, "b": 1, "a": 1}}
RED = {"type": "SOLID", "color": {"r": 1, "g": 0, "b": 0, "a": 1}}


def node(id, type, box, *children, **fields):
    """A Figma node; `box` is counted from the frame's corner, which lies far from the canvas's origin."""
    x, y, width, height = box
    bounds = {"x": LEFT + x, "y": TOP + y, "width": width, "height": height}
    return {"id": id, "type": type, "name": id, "absoluteBoundingBox": bounds, "children": list(children)} | fields


def frame(id="1:2", name="Cart", text="Pay", size=(200, 100), **fields):
    """A white frame with a red square at (20, 30), a text and a photo."""
    children = [
        node(f"{id}0", "RECTANGLE", (20, 30, 40, 40), fills=[RED]),
        node(f"{id}1", "TEXT", (80, 30, 60, 20), characters=text, fills=[RED], style={"fontSize": 14}),
        node(f"{id}2", "RECTANGLE", (150, 30, 40, 40), fills=[{"type": "IMAGE", "imageRef": "abc123"}]),
    ]
    return node(id, "FRAME", (0, 0, *size), *children, name=name, fills=[WHITE], clipsContent=True) | fields


def one_frame(file_key="KEY", **fields):
    return {"document": frame(**fields)} | ({"fileKey": file_key} if file_key else {})


def whole_file(*nodes):
    return {"document": {"id": "0:0", "type": "DOCUMENT", "children": [{"type": "CANVAS", "children": list(nodes)}]}}


def mastergo(url="https://pictures.invalid/kettle.png?signature=SECRET", name="订单卡片", id="3:01"):
    def layer(id, type, children=(), place=None, **fields):
        return {"id": id, "type": type, "name": id, "layoutStyle": place, "children": list(children)} | fields

    runs = [{"text": "合计 ", "font": "font"}, {"text": "¥168", "font": "font"}]
    total = layer("3:05/2:08", "TEXT", place={"width": 42, "height": 20, "relativeX": 23, "relativeY": 6}, text=runs)
    total["textColor"] = [{"start": 0, "end": 7, "color": "brand"}]
    button = layer("3:05", "INSTANCE", [total], {"width": 88, "height": 32, "relativeX": 100, "relativeY": 12})
    button |= {"fill": "brand", "borderRadius": "8px 0px", "componentInfo": {"properties": {"类型": "主要"}}}
    flex = {"flexDirection": "row", "justifyContent": "end", "padding": "0px 16px"}
    children = [
        layer("3:02", "LAYER", place={"width": 40, "height": 40, "relativeX": 16}, fill="photo"),
        layer("3:03", "LAYER", place={"width": 90, "relativeX": None, "relativeY": None}, strokeColor="brand"),
        layer("3:04", "FRAME", [button], {"width": 200, "height": 56, "relativeY": 44}, flexContainerInfo=flex),
        layer("3:06", "PATH", place={"width": 10, "height": 4, "relativeX": 50, "relativeY": 5, "rotate": 90}),
    ]
    children[2]["fill"] = "none"
    styles = {
        "brand": {"value": ["#FF5000"]},
        "none": {"value": []},
        "photo": {"value": [{"url": url}]},
        "font": {"value": {"family": "PingFang SC", "size": 14, "style": "中黑体", "lineHeight": "20"}},
    }
    root = layer(id, "FRAME", children, {"width": 200, "height": 100, "relativeX": 900}, name=name)
    return {"dsl": {"styles": styles, "nodes": [root], "components": []}, "rules": ["prose"]}


def picture(scale=2, size=(200, 100), colour="red"):
    """What `frame` looks like."""
    image = Image.new("RGB", (round(size[0] * scale), round(size[1] * scale)), "white")
    ImageDraw.Draw(image).rectangle([20 * scale, 30 * scale, 60 * scale - 1, 70 * scale - 1], colour)
    return image


def encoded(content, format="PNG", **options):
    if isinstance(content, Image.Image):
        stream = BytesIO()
        content.save(stream, format, **options)
        return stream.getvalue()
    return content if isinstance(content, bytes) else json.dumps(content, ensure_ascii=False).encode()


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(encoded(content))
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for path, content in files.items():
            archive.writestr(path, encoded(content))
    return stream.getvalue()


def read(*paths):
    """Every DesignExport and Skipped of the sources."""
    return [found for _source, part in parts_on_disk(paths) for found in part]


@contextmanager
def serving(answer):
    """A loopback server. `answer(request)` gives `(status, content)` or `(status, content, headers)`."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = SimpleNamespace(path=url.path, query=dict(parse_qsl(url.query)), headers=self.headers, body=body)
            requests.append(request)
            status, content, *headers = answer(request)
            self.send_response(status)
            for name, value in dict(*headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(encoded(content))

        do_POST = do_PUT = do_HEAD = do_DELETE = do_GET

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        try:
            yield SimpleNamespace(host=host, url=f"http://{host}", requests=requests)
        finally:
            server.shutdown()
