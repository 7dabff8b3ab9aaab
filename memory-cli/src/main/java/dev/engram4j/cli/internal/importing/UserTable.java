package dev.engram4j.cli.internal.importing;

import dev.engram4j.MemoryScope;
import dev.engram4j.cli.internal.input.CsvRecords;
import dev.engram4j.cli.internal.input.Fields;
import dev.engram4j.cli.internal.input.InputException;
import dev.engram4j.cli.internal.input.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says whose each of Spring AI's conversations is. It is read whole and refused at its first fault,
 * since a wrong row would show one person's words to another.
 */
public final class UserTable {
  private static final List<String> CONVERSATION = List.of("conversation_id", "conversation");
  private static final List<String> USER = List.of("user_id", "user", "username");
  private static final List<String> TENANT = List.of("tenant_id", "tenant");
  private static final String ADD_HEADER =
      "Add a header that names the columns conversation_id and user_id.";

  /** What databases and spreadsheets write for no value. As an id, it would unite strangers. */
  private static final Pattern NO_VALUE = Pattern.compile("(?i)null|\\\\N|#N/A");

  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d+");

  private record Row(MemoryScope user, long line) {}

  private final Map<String, Row> rows = new HashMap<>();
  private final @Nullable String tenant;

  private UserTable(@Nullable String tenant) {
    this.tenant = tenant;
  }

  /**
   * Reads a table.
   *
   * @param tenant the tenant of all its users, if the options name one
   * @throws InputException if it has a fault
   */
  public static UserTable read(Path file, Charset encoding, @Nullable String tenant)
      throws IOException {
    var table = new UserTable(tenant);
    InputStream in = Files.newInputStream(file);
    try (in) {
      recordsOf(Text.decode(in, encoding)).read(table::add);
    } catch (InputException | IOException | UncheckedIOException e) {
      throw new InputException(InputException.describe(file.toString(), e));
    }
    if (table.rows.isEmpty()) {
      throw new InputException(file + ": It names no conversation.");
    }
    return table;
  }

  Optional<MemoryScope> userOf(String conversation) {
    return Optional.ofNullable(rows.get(conversation)).map(Row::user);
  }

  private static CsvRecords recordsOf(Text text) throws IOException {
    if (text.isBlank()) {
      throw new InputException("It is empty.");
    }
    Optional<CsvRecords> headed =
        CsvRecords.find(
            text,
            names ->
                CONVERSATION.stream().anyMatch(names::has) && USER.stream().anyMatch(names::has));
    headed.ifPresent(UserTable::requireOneColumnOfEachKind);
    return headed
        .or(() -> CsvRecords.withoutHeader(text, List.of(CONVERSATION.get(0), USER.get(0))))
        .orElseThrow(
            () ->
                new InputException(
                    "It needs two columns, parted by one of comma, semicolon, tab and bar. "
                        + ADD_HEADER));
  }

  private static void requireOneColumnOfEachKind(CsvRecords records) {
    for (List<String> kind : List.of(CONVERSATION, USER, TENANT)) {
      List<String> found = records.header().stream().filter(name -> isOneOf(kind, name)).toList();
      if (found.size() > 1) {
        throw new InputException(
            records.headerLine(),
            "The columns " + String.join(" and ", found) + " mean the same. Keep one.");
      }
    }
  }

  private void add(Fields row, long line) {
    String conversation = id(row, CONVERSATION).orElseThrow(() -> missing("conversation"));
    String name = id(row, USER).orElseThrow(() -> missing("user"));
    if (rows.isEmpty() && (isOneOf(USER, conversation) || isOneOf(CONVERSATION, name))) {
      throw new IllegalArgumentException(
          "This looks like a header with the user first. Name the columns user_id and"
              + " conversation_id.");
    }
    MemoryScope user = MemoryScope.user(name);
    MemoryScope owner = tenantOf(row).map(user::tenant).orElse(user);
    // Refuses an id that is too long while its line is known.
    var unused = owner.conversation(conversation);
    Row earlier = rows.putIfAbsent(conversation, new Row(owner, line));
    if (earlier != null && !earlier.user().equals(owner)) {
      throw new IllegalArgumentException(
          "The conversation %s is given to %s, but on line %s to %s."
              .formatted(
                  Fields.quote(conversation),
                  nameOf(owner),
                  earlier.line(),
                  nameOf(earlier.user())));
    }
  }

  private Optional<String> tenantOf(Fields row) {
    Optional<String> named = id(row, TENANT);
    if (tenant != null && named.isPresent() && !named.get().equals(tenant)) {
      throw new IllegalArgumentException(
          "The tenant is %s, but --tenant names %s."
              .formatted(Fields.quote(named.get()), Fields.quote(tenant)));
    }
    return named.or(() -> Optional.ofNullable(tenant));
  }

  private static Optional<String> id(Fields row, List<String> column) {
    Optional<String> id = row.label(column.toArray(String[]::new));
    if (id.filter(NO_VALUE.asMatchPredicate()).isPresent()) {
      throw new IllegalArgumentException(
          Fields.quote(id.get()) + " stands for no value. Give the id, or remove the row.");
    }
    if (id.filter(ROUNDED.asMatchPredicate()).isPresent()) {
      throw new IllegalArgumentException(
          "A spreadsheet has rounded the id " + Fields.quote(id.get()) + ". Save ids as text.");
    }
    if (id.filter(text -> text.chars().anyMatch(Character::isISOControl)).isPresent()) {
      throw new IllegalArgumentException(
          "The id " + Fields.quote(id.get()) + " holds a line break or another control character.");
    }
    return id;
  }

  private static boolean isOneOf(List<String> names, String name) {
    return names.stream().map(Fields::fold).anyMatch(Fields.fold(name)::equals);
  }

  private static String nameOf(MemoryScope user) {
    return Fields.quote(user.ownerId())
        + user.tenant().map(id -> " of the tenant " + Fields.quote(id)).orElse("");
  }

  private static IllegalArgumentException missing(String what) {
    return new IllegalArgumentException(
        "The row names no " + what + ". Add one, or remove the row.");
  }
}
