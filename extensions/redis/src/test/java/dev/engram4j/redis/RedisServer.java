package dev.engram4j.redis;

import static dev.engram4j.testing.Patiently.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.testing.Ports;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import redis.clients.jedis.Jedis;

/** A real server of a test's own on loopback, which the test may set up badly or kill. */
final class RedisServer implements AutoCloseable {
  final int port = Ports.free();
  private final Path folder;
  private Process process;

  RedisServer(Path folder) throws IOException {
    // Skips the test where Redis is not installed.
    TestStore.REDIS.server();
    this.folder = folder;
  }

  /** Starts it on the data that it has, with durable settings and then these. */
  String start(String... settings) throws IOException {
    return startUntil("Ready to accept connections", settings);
  }

  String startUntil(String logged, String... settings) throws IOException {
    List<String> lines = new ArrayList<>(List.of("bind 127.0.0.1", "port " + port, "save ''"));
    lines.addAll(List.of("appendonly yes", "appendfsync always"));
    lines.addAll(List.of(settings));
    Path log = folder.resolve("log");
    process =
        new ProcessBuilder("redis-server", Files.write(folder.resolve("conf"), lines).toString())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    await().until(() -> !process.isAlive() || Files.readString(log, UTF_8).contains(logged));
    if (!process.isAlive()) {
      throw new AssertionError(Files.readString(log, UTF_8));
    }
    return "redis://127.0.0.1:" + port;
  }

  <T> T admin(Function<Jedis, T> command) {
    try (Jedis jedis = new Jedis("127.0.0.1", port)) {
      jedis.getConnection().setSoTimeout(60_000);
      return command.apply(jedis);
    }
  }

  void set(String name, String value) {
    admin(jedis -> jedis.configSet(name, value));
  }

  /** Suspends the process, whose sockets then fill up. */
  void freeze() throws IOException, InterruptedException {
    assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + process.pid()).start().waitFor())
        .isZero();
  }

  void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  @Override
  public void close() {
    kill();
  }
}
