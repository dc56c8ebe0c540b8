"""Options for a JVM that runs Beam.

Beam's Java servers call themselves `localhost`, but listen on every interface, ask for no credentials and
have no option for either. A small Java agent makes "every interface" mean loopback in that JVM. A server that
is given an address, as Flink's and Spark's own can be, is not affected.
"""

import hashlib
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from titlecore.storage import LOCAL, cache_folder

# What Spark's own launcher opens on Java 17. Flink's serializers, and the agent, reach into the same.
_OPENED = (
    *("java.lang", "java.lang.invoke", "java.lang.reflect", "java.io", "java.net", "java.nio", "java.util"),
    *("java.util.concurrent", "java.util.concurrent.atomic", "sun.nio.ch", "sun.nio.cs"),
    *("sun.security.action", "sun.util.calendar"),
)
_AGENT = """
import java.lang.reflect.Field;
import java.net.InetAddress;

public class LoopbackOnly {
  public static void premain(String unused) {
    try {
      Field impl = InetAddress.class.getDeclaredField("impl");
      impl.setAccessible(true);
      Field wildcard = impl.get(null).getClass().getDeclaredField("anyLocalAddress");
      wildcard.setAccessible(true);
      wildcard.set(impl.get(null), InetAddress.getLoopbackAddress());
    } catch (ReflectiveOperationException | RuntimeException error) {
      System.err.println("[ERROR] this Java cannot keep Beam's ports on loopback; use 17: " + error);
      System.exit(1);
    }
  }
}
"""


def jvm_options(java: str) -> list[str]:
    options = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in _OPENED]
    if agent := _agent(java):
        return [*options, f"-javaagent:{agent}"]
    print(
        f"titlecore: {java} has no compiler, so Beam's ports will be open to the network. A JDK closes them.",
        file=sys.stderr,
    )
    return options


def _agent(java: str) -> Path | None:
    digest = hashlib.sha256(_AGENT.encode()).hexdigest()[:8]
    jar = Path(cache_folder(), "jars", f"loopback-{digest}.jar").absolute()
    if jar.is_file():
        return jar
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "LoopbackOnly.java")
        source.write_text(_AGENT)
        compiler = [java, "-m", "jdk.compiler/com.sun.tools.javac.Main", "-source", "11", "-target", "11"]
        subprocess.run([*compiler, str(source)], stdin=subprocess.DEVNULL, capture_output=True)
        if not source.with_suffix(".class").is_file():
            return None
        with LOCAL.create(str(jar)) as stream, zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nPremain-Class: LoopbackOnly\n")
            archive.write(source.with_suffix(".class"), "LoopbackOnly.class")
    return jar
