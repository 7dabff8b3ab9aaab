package dev.engram4j.cli.internal.importing;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.cli.internal.input.Fields;
import dev.engram4j.cli.internal.input.InputException;
import dev.engram4j.cli.internal.input.Times;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row of Spring AI's chat table. Rows come in no order and may not fit the heap, so they wait in
 * a temporary database until {@link #finish} records them, sorted.
 */
final class SpringFormat implements Format {
  private final Owners owners;
  private final Times times;
  private final Recorder recorder;
  private final Report report;
  private @Nullable Connection waiting;
  private long rows;

  SpringFormat(Owners owners, Times times, Recorder recorder, Report report) {
    this.owners = owners;
    this.times = times;
    this.recorder = recorder;
    this.report = report;
  }

  @Override
  public boolean recognises(Fields record) {
    return record.has("conversation_id") && record.has("content") && record.has("type");
  }

  @Override
  public void read(Fields row) {
    Optional<Role> role = Drafts.speakingRole(row.requiredLabel("type"));
    if (role.isEmpty()) {
      report.count(Report.Outcome.NOT_SPOKEN);
      return;
    }
    String conversation = row.requiredLabel("conversation_id");
    String text = row.text("content").orElse("");
    // Both are made again later. Made now, they refuse what is too long while its line is known.
    var unusedScope = scopeOf(conversation);
    var unusedDraft = EpisodeDraft.of(role.get(), text);
    Optional<ZonedDateTime> time = times.of(row, "timestamp");
    try (PreparedStatement insert =
        waiting().prepareStatement("INSERT INTO message VALUES (?, ?, ?, ?, ?, ?, ?)")) {
      insert.setString(1, conversation);
      insert.setObject(2, row.label("sequence_id").map(SpringFormat::sequence).orElse(null));
      insert.setObject(3, time.map(ZonedDateTime::toEpochSecond).orElse(null));
      insert.setObject(4, time.map(ZonedDateTime::getNano).orElse(null));
      insert.setString(5, time.map(ZonedDateTime::toString).orElse(null));
      insert.setString(6, role.get().name());
      insert.setString(7, text);
      rows += insert.executeUpdate();
    } catch (SQLException e) {
      throw cannotSort(e);
    }
  }

  /** Records the rows that were read, if any. */
  void finish(String name, Progress progress) {
    if (waiting == null) {
      return;
    }
    progress.begin(name, rows);
    try (Connection database = waiting;
        Statement query = database.createStatement();
        ResultSet row =
            query.executeQuery(
                "SELECT * FROM message ORDER BY conversation, sequence, second, nano, rowid")) {
      for (String previous = null; row.next(); progress.advance(1)) {
        String conversation = row.getString("conversation");
        if (!conversation.equals(previous) && owners.isMissingFromTable(conversation)) {
          report.count(Report.Outcome.WITHOUT_USER);
        }
        previous = conversation;
        String written = row.getString("time");
        ZonedDateTime time = written == null ? null : ZonedDateTime.parse(written);
        Role role = Role.valueOf(row.getString("role"));
        // Spring AI rewrites a conversation's rows on each turn, so a time cannot identify one.
        recorder.addByContent(
            scopeOf(conversation), Drafts.of(role, row.getString("text"), "spring-ai", time));
      }
    } catch (SQLException e) {
      throw cannotSort(e);
    } finally {
      waiting = null;
      rows = 0;
    }
  }

  private MemoryScope scopeOf(String conversation) {
    return owners.ofConversation(conversation).conversation(conversation);
  }

  private Connection waiting() throws SQLException {
    if (waiting == null) {
      // With an empty name, SQLite uses a private file that goes when it is closed.
      waiting = DriverManager.getConnection("jdbc:sqlite:file:");
      waiting.setAutoCommit(false);
      try (Statement create = waiting.createStatement()) {
        create.execute(
            "CREATE TABLE message (conversation, sequence, second, nano, time, role, text)");
      }
    }
    return waiting;
  }

  private static long sequence(String number) {
    try {
      return new BigDecimal(number).longValueExact();
    } catch (NumberFormatException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "The sequence_id " + Fields.quote(number) + " is not a whole number.", e);
    }
  }

  private static InputException cannotSort(SQLException e) {
    return new InputException(
        "The rows could not be sorted in a temporary file: " + e.getMessage());
  }
}
