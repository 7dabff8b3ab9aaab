package dev.engram4j.minilm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShutdownTest {
  @Test
  void embeddingInAShutdownHookDoesNotCrashTheJvm(@TempDir Path folder)
      throws IOException, InterruptedException {
    ProcessBuilder command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Application.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true);
    // glibc then overwrites freed memory, so that any use of it fails.
    command.environment().put("MALLOC_PERTURB_", "165");

    Process process = command.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);

    assertThat(process.waitFor()).as(output).isZero();
    assertThat(output).contains("embedded 20").doesNotContain("may crash");
  }

  static final class Application {
    public static void main(String[] arguments) {
      MiniLmEmbedder embedder = new MiniLmEmbedder();
      Runnable embed =
          () -> {
            for (int i = 1; i <= 20; i++) {
              System.out.println(
                  "embedded " + i * embedder.embed(List.of("word ".repeat(5 * i))).size());
            }
          };
      Runtime.getRuntime().addShutdownHook(new Thread(embed));
    }
  }
}
