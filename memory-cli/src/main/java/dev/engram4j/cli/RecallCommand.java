package dev.engram4j.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.Engram;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.cli.internal.Json;
import dev.engram4j.cli.internal.input.Fields;
import dev.engram4j.cli.internal.input.JsonRecords;
import dev.engram4j.cli.internal.input.RecordHandler;
import dev.engram4j.cli.internal.input.Text;
import dev.engram4j.cli.internal.input.Times;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "recall",
    sortOptions = false,
    description = "Show what a turn would recall. It counts as no access.")
final class RecallCommand extends Subcommand {
  @ArgGroup private @Nullable OwnerOption owner;

  @Option(names = "--agent", paramLabel = "A", description = "Recall as this agent.")
  private @Nullable String agent;

  @Option(names = "--at", paramLabel = "TIME", description = "The moment of asking.")
  private @Nullable String at;

  @Option(names = "--zone", paramLabel = "Z", description = "The user's zone; UTC by default.")
  private @Nullable ZoneId zone;

  @Option(names = "--limit", paramLabel = "N", description = "The most episodes to recall.")
  private @Nullable Integer limit;

  @Option(names = "--budget", paramLabel = "TOKENS", description = "The most tokens to use.")
  private @Nullable Integer budget;

  @Option(names = "--json", description = "Print JSON, with each hit's reason and score.")
  private boolean json;

  @Option(names = "--why", description = "Print each hit with its reason, in place of the block.")
  private boolean why;

  @Option(
      names = "--batch",
      paramLabel = "QUESTIONS.jsonl",
      description = "Answer a question a line, from a file or -, with a JSON line each.")
  private @Nullable String batch;

  @Parameters(paramLabel = "TEXT", description = "The user's message.")
  private List<String> words = List.of();

  @Override
  public Integer call() throws IOException {
    if (words.isEmpty() == (batch == null)) {
      throw usage("Give either the text to recall for, or --batch QUESTIONS.jsonl.");
    }
    Query query = fromOptions(this::query);
    return batch == null ? recallOne(query) : recallEach(batch, query);
  }

  private Query query() {
    Query query = Query.of(String.join(" ", words)).uncounted();
    query = limit == null ? query : query.limit(limit);
    query = budget == null ? query : query.budget(budget);
    query = zone == null ? query : query.zone(zone);
    return at == null ? query : askedAt(query, times().parse(at));
  }

  private Times times() {
    return new Times(zone == null ? ZoneOffset.UTC : zone, null);
  }

  private Query askedAt(Query query, ZonedDateTime time) {
    return query.at(time.toInstant()).zone(zone == null ? time.getZone() : zone);
  }

  private int recallOne(Query query) {
    MemoryScope scope = scope(owner, agent);
    try (Engram memory = openToSearch()) {
      Recollection found = memory.recall(scope, query);
      boolean isUnknown = found.isEmpty() && warnIfUnknown(memory, scope);
      if (json) {
        terminal().printJson(Json.of(found));
      } else if (!found.isEmpty() && why) {
        Stream.concat(found.hits().stream(), found.statements().stream())
            .sorted(comparing(Hit::part))
            .forEach(hit -> terminal().printRow(Listings.row(hit)));
      } else if (!found.isEmpty()) {
        terminal().print(found.asPrompt());
      } else if (!isUnknown) {
        terminal().warn("Nothing relevant is remembered.");
      }
    }
    return DONE;
  }

  private int recallEach(String file, Query defaults) throws IOException {
    try (InputStream in = file.equals("-") ? terminal().in() : Files.newInputStream(Path.of(file));
        Engram memory = openToSearch()) {
      var answers = new Answers(memory, defaults);
      JsonRecords.read(Text.decode(in, UTF_8), answers);
      return answers.failed ? FAILED : DONE;
    }
  }

  /** Answers questions as they are read. The options supply what a question leaves out. */
  private final class Answers implements RecordHandler {
    private final Engram memory;
    private final Query defaults;
    private final Set<MemoryScope> checked = new HashSet<>();
    private boolean failed;

    Answers(Engram memory, Query defaults) {
      this.memory = memory;
      this.defaults = defaults;
    }

    @Override
    public void accept(Fields question, long line) {
      Query query = defaults.text(question.required("text", "question"));
      Query dated = times().of(question, "time").map(time -> askedAt(query, time)).orElse(query);
      Query zoned = question.label("zone").map(Times::zone).map(dated::zone).orElse(dated);
      ObjectNode answer = Json.object();
      answer.set("id", question.has("id") ? question.node("id") : answer.numberNode(line));
      MemoryScope scope = scopeOf(question);
      Recollection found = memory.recall(scope, zoned);
      if (found.isEmpty() && checked.add(scope.owner())) {
        warnIfUnknown(memory, scope);
      }
      terminal().printJson(answer.setAll(Json.of(found)));
      terminal().out().flush();
    }

    private MemoryScope scopeOf(Fields question) {
      MemoryScope asker =
          owner != null && question.label("user").isEmpty()
              ? scope(owner, null)
              : inTenant(MemoryScope.user(question.requiredLabel("user")));
      String as = question.label("agent").orElse(agent);
      return as == null ? asker : asker.agent(as);
    }

    @Override
    public void reject(long line, String cause) {
      failed = true;
      terminal().warn(batch + ", line " + line + ": " + cause);
    }
  }
}
