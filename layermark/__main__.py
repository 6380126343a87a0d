from layermark.cli import main

main(prog_name="layermark")
