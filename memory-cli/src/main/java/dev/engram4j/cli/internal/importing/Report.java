package dev.engram4j.cli.internal.importing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.MemoryScope;
import dev.engram4j.Tally;
import dev.engram4j.cli.internal.Counts;
import dev.engram4j.cli.internal.Json;
import dev.engram4j.cli.internal.input.Fields;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What an import took, what it skipped and why. */
public final class Report {
  /** What the summary counts, in the order of its lines. */
  enum Outcome {
    RENAMED("renamed", "message", "Gave a new id to %s whose id another had."),
    UNDATED("undated", "message", "Gave the present time to %s without one."),
    EXPIRING("expiring", "note", "Kept %s with an expiration_date, which will not expire here."),
    WITHOUT_USER(
        "withoutUser",
        "conversation",
        "Found no user in the table for %s; each stays a visitor's."),
    PRESENT("alreadyStored", "message", "Skipped %s already in the store."),
    ERASED(
        "erasedBefore",
        "message",
        "Skipped %s erased or corrected since an earlier import; see --restore-erased."),
    BLANK("blank", "message", "Skipped %s without text."),
    NOT_SPOKEN("notSpoken", "message", "Skipped %s of the system or a tool, or hidden."),
    ABANDONED("replaced", "message", "Skipped %s replaced by an edit or a new answer."),
    WORKING("thinkingAndTools", "block", "Skipped %s of thinking or tool use."),
    MEDIUM("attachments", "attachment", "Skipped %s without text, such as an image."),
    EMPTY("emptyConversations", "conversation", "Skipped %s without messages."),
    PRIVATE("doNotRemember", "conversation", "Skipped %s marked \"do not remember\"."),
    EXPIRED("expired", "note", "Skipped %s whose expiration_date has passed."),
    RELATION("relations", "relation", "Skipped %s of Mem0's graph."),
    OTHER_PAGE("onOtherPages", "record", "Did not get %s on other pages of a reply."),
    OTHER_FILE("otherFiles", "file", "Skipped %s without conversations."),
    UNKNOWN("unknown", "record", "Skipped %s of no known format."),
    FAULTY("faulty", "record", "Skipped %s with a fault."),
    UNFINISHED("unfinishedInputs", "input", "Could not finish %s.");

    private final String key;
    private final String noun;
    private final String sentence;

    Outcome(String key, String noun, String sentence) {
      this.key = key;
      this.noun = noun;
      this.sentence = sentence;
    }

    boolean isKept() {
      return this == RENAMED || this == UNDATED || this == EXPIRING || this == WITHOUT_USER;
    }
  }

  private static final int FAULTS_SHOWN = 20;

  private final Consumer<String> warnings;
  private final Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
  private final Set<MemoryScope> owners = new HashSet<>();
  private final List<Tally> restored = new ArrayList<>();
  private final Map<String, String> spellings = new HashMap<>();
  private String place = "";
  private long lookalikes;
  private long messages;

  public Report(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  void took(MemoryScope scope, int count) {
    messages += count;
    if (owners.add(scope.owner())) {
      warnOfLookalike(scope.ownerId());
    }
  }

  /**
   * Warns of an id that is nearly the same as another. Ids are compared exactly, so a typo would
   * split one person's memory in two.
   */
  private void warnOfLookalike(String id) {
    String other = spellings.putIfAbsent(Fields.fold(id), id);
    if (other != null && !other.equals(id) && lookalikes++ < FAULTS_SHOWN) {
      warn(Fields.quote(id) + " and " + Fields.quote(other) + " look alike but are two owners.");
    }
  }

  void restored(Tally tally) {
    restored.add(tally);
  }

  void count(Outcome outcome) {
    count(outcome, 1);
  }

  void count(Outcome outcome, long count) {
    if (count > 0) {
      counts.merge(outcome, count, Long::sum);
    }
  }

  void warn(String message) {
    warnings.accept(message);
  }

  /** Names the record that is being read, such as "history.jsonl, line 3". */
  void at(String place) {
    this.place = place;
  }

  /** Notes that the record, or one of its messages, could not be read. */
  void fault(String cause) {
    if (counts.merge(Outcome.FAULTY, 1L, Long::sum) <= FAULTS_SHOWN) {
      warn(place + ": " + cause);
    }
  }

  /** Reads a part of the record, whose fault must not cost the other parts. */
  void inPart(String part, Runnable reading) {
    try {
      reading.run();
    } catch (IllegalArgumentException e) {
      fault("In " + part + ": " + e.getMessage());
    }
  }

  /** Notes an input that could not be read to its end. */
  void failure(String message) {
    count(Outcome.UNFINISHED);
    warn(message);
  }

  public boolean hasErrors() {
    return Stream.of(Outcome.UNKNOWN, Outcome.FAULTY, Outcome.UNFINISHED)
        .anyMatch(counts::containsKey);
  }

  /** Returns the summary for programs. Fields may be added, but never changed. */
  public ObjectNode toJson() {
    ObjectNode json = Json.object().put("messages", messages).put("owners", owners.size());
    json.putObject("restored")
        .put("episodes", restored.stream().mapToLong(Tally::episodes).sum())
        .put("facts", restored.stream().mapToLong(Tally::facts).sum())
        .put("windows", restored.stream().mapToLong(Tally::windows).sum());
    ObjectNode kept = json.putObject("kept");
    ObjectNode leftOut = json.putObject("leftOut");
    counts.forEach((what, count) -> (what.isKept() ? kept : leftOut).put(what.key, count));
    return json;
  }

  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    restored.forEach(tally -> lines.add("Restored " + Counts.of(tally) + "."));
    // A restore that broke off may have written some, so "none" could be untrue.
    if (messages > 0 || (restored.isEmpty() && !counts.containsKey(Outcome.UNFINISHED))) {
      String whose = messages == 0 ? "" : " for " + Counts.of(owners.size(), "owner");
      lines.add("Imported " + Counts.of(messages, "message") + whose + ".");
    }
    counts.forEach(
        (what, count) -> lines.add(what.sentence.formatted(Counts.of(count, what.noun))));
    return lines;
  }
}
