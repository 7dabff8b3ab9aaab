package dev.engram4j.benchmarks.speed;

import java.util.List;
import java.util.Locale;

/** The measurements that can be chosen, in the order in which they run. */
enum Part {
  TURN("time before the model call on SQLite", "episodes"),
  RANK("ranking alone", "episodes"),
  FACT("a fact by key", "episodes"),
  CHROMA("a turn on Chroma", "records"),
  HEAP("heap of a hot short episode", "episodes"),
  COLD("loading a cold owner", "episodes"),
  WAKE("a cold owner's first turn on every store", "turns"),
  CROWD("40 cold owners at once in a 256 MB heap", "turns"),
  AGE("a load under a 30-day deadline, against day 30", "days"),
  HOSTED("indexing with a slow embedder", "owners"),
  IMPORT("importing short messages", "messages"),
  BURST("a burst of agent steps", "steps"),
  STEP("a durable step, early and late in a run", "steps"),
  OWNERS("time per turn as owners grow", "owners"),
  LISTING("the first page of owners, against a tenth as many", "owners"),
  SIDEBAR("the first page of conversations, against a tenth as many", "episodes"),
  ERASE("purge and eraseTenant", "owners"),
  PASTE("a question beside a long pasted text", "characters"),
  PUT("put on a key with a long past, against a first put", "values"),
  EDIT("retracting, erasing and correcting, against 1,000 turns", "turns"),
  DISK("disk of a turn on SQLite", "turns"),
  SOAK("32 threads in a 512 MB heap", "owners");

  /** One part at one size. */
  interface Measurement {
    void run(int size, Fixtures fixtures, Report report) throws Exception;
  }

  private final String subject;
  private final String unit;

  Part(String subject, String unit) {
    this.subject = subject;
    this.unit = unit;
  }

  Measurement measurement() {
    return switch (this) {
      case TURN -> TurnTimes::onSqlite;
      case RANK -> Lookups::ranking;
      case FACT -> Lookups::factByKey;
      case CHROMA -> ChromaTurns::run;
      case HEAP -> Loading::heap;
      case COLD -> Loading::cold;
      case WAKE -> FirstTurns::run;
      case CROWD -> Crowd::run;
      case AGE -> Ageing::run;
      case HOSTED -> HostedIndexing::run;
      case IMPORT -> Writing::importing;
      case BURST -> Writing::burst;
      case STEP -> DurableSteps::run;
      case OWNERS -> TurnTimes::asOwnersGrow;
      case LISTING -> FirstPages::ofOwners;
      case SIDEBAR -> FirstPages::ofConversations;
      case ERASE -> Erasing::run;
      case PASTE -> Pastes::run;
      case PUT -> LongPasts::put;
      case EDIT -> LongPasts::edits;
      case DISK -> DiskUse::run;
      case SOAK -> Soak::run;
    };
  }

  List<Integer> defaultSizes() {
    return switch (this) {
      case TURN -> List.of(1_000, 10_000, 100_000);
      case RANK, FACT, HEAP, COLD, OWNERS, SOAK -> List.of(10_000);
      case CHROMA, LISTING, SIDEBAR, EDIT -> List.of(100_000);
      case WAKE -> List.of(10_000, 100_000);
      case CROWD -> List.of(3_000);
      case AGE -> List.of(360);
      case HOSTED -> List.of(1, 200, 6_000);
      case STEP, DISK -> List.of(500);
      case PASTE -> List.of(700, 5_000, 1_000_000);
      case PUT -> List.of(50_000);
      case IMPORT, BURST, ERASE -> List.of(2_000);
    };
  }

  /** The soak touches its whole heap first, so that any growth of the process is native. */
  List<String> jvmOptions() {
    return switch (this) {
      case SOAK ->
          List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch", "-XX:+ExitOnOutOfMemoryError");
      case CROWD -> List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError");
      default -> List.of("-Xmx6g");
    };
  }

  String argument() {
    return name().toLowerCase(Locale.ROOT);
  }

  String help() {
    return "  %-8s %s; %s %s".formatted(argument(), subject, defaultSizes(), unit);
  }
}
