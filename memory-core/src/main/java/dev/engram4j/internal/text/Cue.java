package dev.engram4j.internal.text;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Resources;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The phrases by which prose is read. {@code cues.txt} defines and explains each of them. */
public enum Cue {
  // Sentences
  ABBREVIATION,
  SENTENCE_OPENING,
  FIRST_PERSON,
  LIST_ITEM,

  // Pasted text
  EDIT_THIS,
  EDIT_THAT,
  HERE_IS_TEXT,
  TEXT_BEFORE_COLON,
  TEXT_ABOVE,
  ABOUT_TEXT,
  THIS,
  ASKS,
  GREETING,
  ADDRESSEE,
  LETTER_OPENING,
  SIGNATURE,
  POSTSCRIPT,
  MAIL_HEADER,
  ENVELOPE,
  SPEECH,

  // Role-play and fiction
  GAME,
  GAME_OVER,
  TAKES_PART,
  FICTION,
  DOUBT,
  DISOWNING,

  // Instructions and decisions
  FIRM_INSTRUCTION,
  MILD_INSTRUCTION,
  HENCEFORTH,
  JUST_NOW,
  NO_ORDER,
  SECRET,

  // What sort of memory a query asks for
  WHEN,
  AMOUNT,
  YOUR_WORDS,
  LAST_TIME,
  CONTINUES,
  OFFER,
  PAST_TENSE,
  FUTURE_TENSE,

  // The kind and importance of a message
  CORRECTION,
  NEW_VALUE,
  NEW_NAME,
  VITAL,
  DECISION,
  PREFERENCE,
  EVENT,
  URGENT,

  // Requests to forget
  FORGET,
  MEMORY_VERB,
  REMOVE,
  WISHES_GONE,
  LEANS_TO_MEMORY,
  ABOUT_MEMORY,
  NOT_ORDERED,
  PLAIN_ORDER,
  IN_EARNEST,
  DRAFTS,
  REGRETS,
  OFF_THE_RECORD,
  THAT_MESSAGE,
  EVERYTHING,
  TOLD,
  OF_SOMETHING,
  OF_SOMEBODY,
  THIS_ONE,
  OWN,
  EXCEPT,
  KEEPS,
  THIS_CHAT,
  OBJECT_END,
  SET_ASIDE,
  REQUEST_WORD,
  OF_ANOTHER,
  KIN,
  THE_WRITER,
  OF_THE_WRITER,
  NEW_MATTER,
  OF_THE_SAME_PERSON,
  EARLIER_VALUE,
  ALLERGY,
  ALLERGY_TOLD,
  NAME_OR_WORD,
  CAN_FORGET,
  INVITES_YES,
  OFFERS_TO_FORGET,
  SPEAKS_OF_FORGETTING,
  OF_THE_TASK,
  ASKS_IF_SURE,
  YES,
  BUT_NO,
  DEMURS,
  UNDO,
  TAKES_BACK,
  OFFERS_TO_KEEP,
  POINTS_BACK,

  // The labels of secrets
  FOREIGN_PASSWORD,
  FOREIGN_PIN,
  ABOUT_PASSWORD;

  private final Pattern pattern;

  /** The phrases of a plain list, which are far quicker to look for than its pattern. */
  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<String> phrases;

  Cue() {
    Definition definition = Definition.named(name(), Definition.ALL);
    pattern = Pattern.compile(definition.regex().replace("'", "['’]"), Pattern.CASE_INSENSITIVE);
    phrases = definition.phrases();
  }

  /** Returns whether the cue occurs anywhere in a text. */
  public boolean isIn(String text) {
    if (!phrases.isEmpty()) {
      String plain = text.toLowerCase(Locale.ROOT).replace('’', '\'');
      if (phrases.stream().noneMatch(plain::contains)) {
        return false;
      }
    }
    return matcher(text).find();
  }

  /** Returns whether a text starts with the cue. */
  public boolean starts(String text) {
    return matcher(text).lookingAt();
  }

  /** Returns whether the cue is the whole of a text. */
  public boolean is(String text) {
    return matcher(text).matches();
  }

  /** Returns a matcher, for a caller that needs a region or a group. */
  public Matcher matcher(String text) {
    return pattern.matcher(text);
  }

  /** Returns the phrases of a plain list, and none of any other cue. */
  List<String> phrases() {
    return phrases;
  }

  /** An entry of the file. Only a plain list has phrases. */
  private record Definition(String regex, List<String> phrases) {
    private static final Pattern ENTRY = Pattern.compile("([\\w-]+)([:=])(.*)");
    private static final Pattern INCLUSION = Pattern.compile("(?<!\\\\p)\\{([A-Za-z][\\w-]*)}");
    private static final Map<String, Definition> ALL = load();

    static Definition named(String name, Map<String, Definition> known) {
      return requireNonNull(known.get(name), () -> "cues.txt has no cue named " + name + ".");
    }

    private static Map<String, Definition> load() {
      Map<String, Definition> known = new HashMap<>();
      String source = String.join("\n", Resources.lines(Definition.class, "cues.txt"));
      Matcher entry = ENTRY.matcher(source.replace("\n ", "").replace(" ", ""));
      while (entry.find()) {
        known.put(entry.group(1), of(entry.group(3), entry.group(2).equals("="), known));
      }
      return known;
    }

    private static Definition of(String body, boolean isPlain, Map<String, Definition> known) {
      String regex =
          INCLUSION
              .matcher(body)
              .replaceAll(
                  name -> Matcher.quoteReplacement("(?:" + named(name.group(1), known).regex + ")"))
              .replace('_', ' ');
      return isPlain
          ? new Definition("(?<!\\w)(?:" + regex + ")(?![\\w\\x27’])", List.of(regex.split("\\|")))
          : new Definition(regex, List.of());
    }
  }
}
