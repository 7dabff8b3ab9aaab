package dev.engram4j;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual's examples compiling and its links whole. */
class ManualTest {
  private static final Path ROOT = Path.of("../..");
  private static final Pattern EXAMPLE = Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL);
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:|#)([^)#\\s]+)");
  private static final List<String> SOURCES =
      files(".java").stream().map(file -> lines(read(file))).toList();

  static List<Path> pages() {
    return files(".md");
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachJavaExampleIsARunOfLinesFromACompiledFile(Path page) {
    assertThat(EXAMPLE.matcher(read(page)).results().map(example -> lines(example.group(1))))
        .as("examples of %s that no source file holds", page)
        .filteredOn(example -> SOURCES.stream().noneMatch(source -> source.contains(example)))
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void eachLinkLeadsToAFile(Path page) {
    assertThat(LINK.matcher(read(page)).results().map(link -> page.resolveSibling(link.group(1))))
        .allSatisfy(target -> assertThat(target).exists());
  }

  private static String lines(String text) {
    return text.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .collect(joining("\n", "\n", "\n"));
  }

  private static List<Path> files(String ending) {
    try (Stream<Path> all = Files.walk(ROOT)) {
      return all.filter(file -> file.toString().endsWith(ending) && !isGenerated(file)).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isGenerated(Path file) {
    String path = file.toString().replace('\\', '/');
    return path.contains("/target/") || path.contains("/node_modules/");
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
