package dev.engram4j.benchmarks.speed;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The command line. An empty list of sizes means each part's own. */
record Options(
    List<Part> parts,
    List<Integer> sizes,
    int samples,
    Duration soak,
    Optional<String> chroma,
    boolean fresh,
    Path data) {

  static String usage() {
    return """
        usage: bin/benchmark speed [PART...] [OPTION...]

        Parts, all by default, with their sizes:
        %s

          --size N[,N...]  sizes in place of those
          --samples N      timed calls for each figure; 300 by default
          --seconds N      length of the soak; 600 by default
          --chroma URL     a running Chroma that may be written to, in place of one of our own
          --fresh          fill the stores anew, as after a change to the stored format"""
        .formatted(Stream.of(Part.values()).map(Part::help).collect(joining("\n")));
  }

  static Options parse(String[] arguments) {
    Deque<String> rest = new ArrayDeque<>(List.of(arguments));
    List<Part> parts = new ArrayList<>();
    while (!rest.isEmpty() && !rest.getFirst().startsWith("-")) {
      parts.add(part(rest.removeFirst()));
    }
    List<Integer> sizes = List.of();
    int samples = 300;
    int seconds = 600;
    Optional<String> chroma = Optional.empty();
    boolean fresh = false;
    while (!rest.isEmpty()) {
      String option = rest.removeFirst();
      switch (option) {
        case "--size" ->
            sizes = Stream.of(value(option, rest).split(",", -1)).map(Options::positive).toList();
        case "--samples" -> samples = positive(value(option, rest));
        case "--seconds" -> seconds = positive(value(option, rest));
        case "--chroma" -> chroma = Optional.of(value(option, rest));
        case "--fresh" -> fresh = true;
        default -> throw new IllegalArgumentException("There is no option " + option + ".");
      }
    }
    return new Options(
        parts.isEmpty() ? List.of(Part.values()) : parts,
        sizes,
        samples,
        Duration.ofSeconds(seconds),
        chroma,
        fresh,
        dataFolder());
  }

  private static Part part(String name) {
    return Stream.of(Part.values())
        .filter(part -> part.argument().equals(name))
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException("There is no part " + name + "."));
  }

  private static String value(String option, Deque<String> rest) {
    if (rest.isEmpty()) {
      throw new IllegalArgumentException(option + " needs a value.");
    }
    return rest.removeFirst();
  }

  private static int positive(String number) {
    if (!number.matches("[1-9]\\d{0,8}")) {
      throw new IllegalArgumentException("Expected a positive number, not " + number + ".");
    }
    return Integer.parseInt(number);
  }

  private static Path dataFolder() {
    String folder = System.getenv("ENGRAM4J_DATA");
    if (folder == null || !Files.isDirectory(Path.of(folder, "recall"))) {
      throw new IllegalArgumentException(
          "Set ENGRAM4J_DATA to the folder that holds recall/NAME/history.jsonl.");
    }
    return Path.of(folder);
  }
}
