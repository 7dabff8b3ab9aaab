package dev.engram4j.durability;

import static dev.engram4j.testing.Patiently.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real processes under SIGKILL. {@code -Dengram4j.kills=20} runs more rounds. */
class KillTest {
  private static final int ROUNDS = Integer.getInteger("engram4j.kills", 2);

  @TempDir Path folder;
  private final Random random = new Random(1);
  private Process writer;
  private int firstOfWriter;

  @Test
  void killingTheWriterOfAFileLosesAndDoublesNoAcknowledgedWrite() throws Exception {
    rounds(TestStore.SQLITE.freshLocation(folder), null);
  }

  @ParameterizedTest
  @EnumSource(names = {"CHROMA", "POSTGRES", "MARIADB", "REDIS"})
  void killingTheServerAndThenTheWriterLosesAndDoublesNoAcknowledgedWrite(TestStore kind)
      throws Exception {
    kind.server();
    try (OwnServer server = new OwnServer(kind, folder)) {
      rounds(server.start(), server);
    }
  }

  private void rounds(String location, OwnServer server) throws Exception {
    for (int round = 0; round < ROUNDS; round++) {
      // Each writer begins by repeating the write that its predecessor may have left in doubt.
      startWriter(location);
      try {
        letItWrite();
        if (server != null) {
          server.kill();
          server.start();
          letItWrite();
        }
      } finally {
        writer.destroyForcibly().waitFor();
      }
      firstOfWriter = acknowledged();
      check(location, firstOfWriter);
    }
    System.out.println(firstOfWriter + " acknowledged writes outlived " + ROUNDS + " rounds.");
  }

  private void startWriter(String location) throws IOException {
    writer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-Dorg.sqlite.tmpdir=" + folder,
                "-cp",
                System.getProperty("java.class.path"),
                KilledWriter.class.getName(),
                location,
                Integer.toString(firstOfWriter))
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("writer.out").toFile())
            .start();
  }

  private void letItWrite() throws Exception {
    int wanted = acknowledged() + 3 + random.nextInt(8);
    await().until(() -> !writer.isAlive() || acknowledged() >= wanted);
    Thread.sleep(random.nextInt(60));
    assertThat(writer.isAlive()).as(output()).isTrue();
  }

  private int acknowledged() throws IOException {
    return firstOfWriter
        + (int) output().lines().filter(line -> line.startsWith(KilledWriter.ACKNOWLEDGED)).count();
  }

  private String output() throws IOException {
    return new String(Files.readAllBytes(folder.resolve("writer.out")), UTF_8);
  }

  private static void check(String location, int acknowledged) {
    try (Engram memory = Engram.builder().store(location).embedder(new WordEmbedder()).build()) {
      List<String> stored = new ArrayList<>(Recorded.texts(memory, KilledWriter.OWNER));
      // The write in flight may have landed, once.
      if (stored.remove(KilledWriter.note(acknowledged)) && acknowledged % 3 == 0) {
        stored.remove("scrap");
      }
      assertThat(stored)
          .isEqualTo(IntStream.range(0, acknowledged).mapToObj(KilledWriter::note).toList());
    }
  }
}
