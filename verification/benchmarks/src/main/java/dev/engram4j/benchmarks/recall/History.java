package dev.engram4j.benchmarks.recall;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One user of a recall set: what was said, and what is asked about it. */
record History(String user, List<Message> messages, List<LabelledQuestion> questions) {
  static final List<String> SETS = List.of("locomo", "longmemeval", "beam");

  private static final int MESSAGES_PER_WRITE = 200;

  static List<History> ofSet(String set) {
    return in("recall/" + set);
  }

  /** Returns the users of a folder of the public data. */
  static List<History> in(String name) {
    Path folder = JsonLines.dataFolder().resolve(name);
    Map<String, List<LabelledQuestion>> questions =
        byUser(folder.resolve("questions.jsonl"), LabelledQuestion::of);
    return byUser(folder.resolve("history.jsonl"), Message::of).entrySet().stream()
        .map(
            e ->
                new History(
                    e.getKey(), e.getValue(), questions.getOrDefault(e.getKey(), List.of())))
        .toList();
  }

  MemoryScope scope() {
    return MemoryScope.user(user);
  }

  /** Records the messages, and waits until they are indexed. */
  void recordIn(Engram memory) {
    add(memory);
    memory.flush();
  }

  void add(Engram memory) {
    List<EpisodeDraft> run = new ArrayList<>();
    for (int i = 0; i < messages.size(); i++) {
      String conversation = messages.get(i).conversation();
      run.add(messages.get(i).toDraft());
      if (i + 1 == messages.size()
          || run.size() == MESSAGES_PER_WRITE
          || !messages.get(i + 1).conversation().equals(conversation)) {
        memory.record(scope().conversation(conversation), List.copyOf(run));
        run.clear();
      }
    }
  }

  private static <T> Map<String, List<T>> byUser(Path file, Function<JsonNode, T> parse) {
    return JsonLines.read(file).stream()
        .collect(
            groupingBy(
                line -> line.path("user").asText(), LinkedHashMap::new, mapping(parse, toList())));
  }
}
