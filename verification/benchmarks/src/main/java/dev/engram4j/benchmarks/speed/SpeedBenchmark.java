package dev.engram4j.benchmarks.speed;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs each chosen part in a JVM of its own, so that none inherits another's heap or compiled code.
 * Exits with 0 if every target is met, 1 if a part failed, 2 on wrong usage and 3 on a miss.
 */
public final class SpeedBenchmark {
  private static final int FAILED = 1;
  private static final int WRONG_USAGE = 2;
  private static final int MISSED = 3;

  private SpeedBenchmark() {}

  /** Takes the arguments of {@link Options}. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (List.of(arguments).contains("--help")) {
      System.out.println(Options.usage());
      return;
    }
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n\n" + Options.usage());
      System.exit(WRONG_USAGE);
      return;
    }
    System.out.printf(
        "%s %s, %d cores, Java %s%n",
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("java.version"));
    List<Integer> exits = new ArrayList<>();
    for (Part part : options.parts()) {
      exits.add(fork(part, arguments));
    }
    boolean failed = exits.stream().anyMatch(exit -> exit != 0 && exit != MISSED);
    System.exit(failed ? FAILED : exits.contains(MISSED) ? MISSED : 0);
  }

  private static int fork(Part part, String[] arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(part.jvmOptions());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Fork.class.getName(), part.name()));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    return process.waitFor();
  }

  /** The entry point of one part's JVM. */
  static final class Fork {
    private Fork() {}

    public static void main(String[] arguments) throws Exception {
      Part part = Part.valueOf(arguments[0]);
      Options options =
          Options.parse(List.of(arguments).subList(1, arguments.length).toArray(String[]::new));
      Report report = new Report();
      try (Fixtures fixtures = new Fixtures(options)) {
        for (int size : options.sizes().isEmpty() ? part.defaultSizes() : options.sizes()) {
          part.measurement().run(size, fixtures, report);
        }
      }
      System.exit(report.allMet() ? 0 : MISSED);
    }
  }
}
