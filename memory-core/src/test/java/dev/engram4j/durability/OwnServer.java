package dev.engram4j.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.engram4j.internal.store.TestStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A server of a test's own, run by {@code .ci/servers}, so that the test may kill it. */
final class OwnServer implements AutoCloseable {
  private final String name;
  private final Path folder;
  private final int port;

  OwnServer(TestStore kind, Path folder) throws IOException {
    this.name = kind.name().toLowerCase(Locale.ROOT);
    // Under root, PostgreSQL runs as another user.
    this.folder =
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      this.port = free.getLocalPort();
    }
  }

  /** Starts the server on the data that it has, and returns its location. */
  String start() throws IOException {
    return script("start").split("'", -1)[1];
  }

  /** Sends SIGKILL to the server and its children. */
  void kill() throws IOException {
    long pid = Long.parseLong(Files.readString(folder.resolve(name + ".pid")).strip());
    ProcessHandle server = ProcessHandle.of(pid).orElseThrow();
    List<ProcessHandle> all = Stream.concat(Stream.of(server), server.descendants()).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    // A process that nobody has reaped counts as alive, but has no command any more.
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> all.stream().allMatch(process -> process.info().command().isEmpty()));
  }

  @Override
  public void close() throws IOException {
    script("stop");
  }

  private String script(String action) throws IOException {
    Path script = Path.of("../.ci/servers");
    ProcessBuilder command = new ProcessBuilder(script.toString(), action, name);
    command.environment().put("ENGRAM4J_SERVERS_DIR", folder.toString());
    command.environment().put("ENGRAM4J_CHROMA_PORT", Integer.toString(port));
    command.environment().put("ENGRAM4J_POSTGRES_PORT", Integer.toString(port));
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
    return output;
  }
}
