need node nodejs
# Ubuntu 22.04 has only Node.js 12, which would refuse a student's `?.` and `??`.
if ! node -e 'process.exit(Number(parseInt(process.versions.node) < 14))'; then
  "$python" -m pip install --no-cache-dir 'py-rattler==0.30.*'
  "$python" - "$prefix/lib/deckgrader-node" <<'PYTHON'
import asyncio, os, sys, rattler
async def install():
    machine = rattler.VirtualPackage.detect()
    await rattler.install(await rattler.solve(["conda-forge"], ["nodejs 22.*"], virtual_packages=machine), sys.argv[1])
asyncio.run(install())
os._exit(0)  # its threads can crash the interpreter as it shuts down
PYTHON
  ln -sf "$prefix/lib/deckgrader-node/bin/node" "$prefix/bin/node"
fi
