package dev.engram4j.benchmarks.recall;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.Role;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.benchmarks.CachingEmbedder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Measures the requests of the users whose replies are recorded, with the model and without. */
public final class NotesBenchmark {
  private NotesBenchmark() {}

  /** Takes the folder of replies, and then any users for whom they are to be recorded. */
  public static void main(String[] arguments) {
    if (arguments.length == 0) {
      System.err.println("usage: notes FOLDER [USER_TO_RECORD...]");
      System.exit(2);
    }
    List<String> toRecord = List.of(arguments).subList(1, arguments.length);
    RequestBenchmark requests = new RequestBenchmark();
    Table cost = new Table("For 1,000 turns");
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      for (History history : History.in("requests")) {
        Path replies = Path.of(arguments[0], history.user() + ".jsonl");
        if (toRecord.isEmpty() ? Files.exists(replies) : toRecord.contains(history.user())) {
          System.err.println(history.user());
          Recording model = new Recording(replies, !toRecord.isEmpty());
          try (Engram memory = settings(embedder).model(model).build()) {
            history.add(memory);
            memory.admin().takeNotes(ProgressListener.NONE);
            memory.flush();
            requests.measure("With notes", history, memory);
          }
          try (Engram memory = settings(embedder).build()) {
            history.recordIn(memory);
            requests.measure("Without a model", history, memory);
          }
          model.addCost(
              cost, history.messages().stream().filter(m -> m.role() == Role.USER).count());
        }
      }
    }
    System.out.println("The replies are recorded, and the statements were planted.\n");
    System.out.println(requests + "\n" + cost);
  }

  private static EngramBuilder settings(CachingEmbedder embedder) {
    return Recording.onlyOnFlush(Engram.builder().embedder(embedder));
  }
}
