"""A team's component library as `npm pack` would make it."""

import json
import tarfile
from io import BytesIO

FILES = {
    "index.d.ts": """
import type { FC, ReactNode } from "react";
export interface PillProps {
  /** How loud it is. */
  tone?: "calm" | "loud";
  /** @default true */
  round?: boolean;
  busy?: boolean;
  options?: { label: string }[];
  value?: string | { label: string }[];
  children?: ReactNode;
  onPress?: () => void;
}
export declare const Pill: FC<PillProps> & { Dot: FC<{ size?: number }> };
export declare function Stack(props: { gap?: number }): JSX.Element;
export declare const Grid: { Row: FC<{ gutter?: number }> };
export declare const THEME_NAME: string;
export declare function useTheme(): null;
""",
    "index.js": 'export const Pill = ({ tone = "calm" }) => tone;\nexport const Stack = () => null;\n',
}


def pack(files=FILES, **manifest):
    manifest = {"name": "@acme/ui", "version": "1.2.0", "peerDependencies": {"react": ">=17"}} | manifest
    packed = BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in (files | {"package.json": json.dumps(manifest)}).items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(content.encode())
            archive.addfile(member, BytesIO(content.encode()))
    return packed.getvalue()
