package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.facts.grammar.RuleSlot.Filling;
import java.util.List;
import java.util.Optional;

/**
 * The mention of a person or a pet, such as "my sister Ann".
 *
 * @param relation empty if only the name is given
 * @param end the index after the mention
 * @param possessive whether it ends in "'s"
 */
record Relative(String relation, Optional<String> name, int end, boolean possessive) {
  private static final WordList MY = Lexicon.list("my");
  private static final RuleSlot RELATION = RuleSlot.named("relative");
  private static final String NAMED = " named ";

  /** Returns the mention that starts with "my" at an index. */
  static Optional<Relative> at(List<Token> said, int index) {
    if (!MY.isAt(said, index)) {
      return Optional.empty();
    }
    List<Token> words = said.stream().map(Relative::withoutPossessive).toList();
    return RELATION
        .read(words, index + 1)
        .map(
            relation -> {
              Optional<Filling> name =
                  NounPhrases.name(words, relation.to())
                      .filter(given -> !isPossessive(said.get(relation.to() - 1)));
              int end = name.orElse(relation).to();
              return new Relative(
                  relation.text(), name.map(Filling::text), end, isPossessive(said.get(end - 1)));
            });
  }

  /** Returns the name that opens a clause, which may or may not be a relative's. */
  static Optional<Relative> byNameAlone(List<Token> said) {
    boolean hasVerb = said.size() > 1 && Verbs.isFinite(said.get(1).form());
    return hasVerb && !MY.isAt(said, 2) ? nameAt(said, 0) : Optional.empty();
  }

  /** Returns the mention that is only a name and starts at an index. */
  static Optional<Relative> nameAt(List<Token> said, int index) {
    return NounPhrases.name(said, index)
        .map(name -> new Relative("", Optional.of(name.text()), name.to(), false));
  }

  /** Returns this mention completed by the value of a fact such as "sister named Ann". */
  Relative knownAs(String value) {
    int at = value.indexOf(NAMED);
    return at < 0
        ? this
        : new Relative(
            value.substring(0, at),
            Optional.of(value.substring(at + NAMED.length())),
            end,
            possessive);
  }

  static boolean isNamed(String value) {
    return value.contains(NAMED);
  }

  /**
   * Returns whether the two have one name but cannot be one person, as a sister and a colleague.
   */
  boolean isNamesakeOf(Relative other) {
    return name.isPresent() && name.equals(other.name) && !kind().equals(other.kind());
  }

  /** Returns "sister" for "older sister", and "partner" for both "girlfriend" and "wife". */
  private String kind() {
    String head = relation.substring(relation.lastIndexOf(' ') + 1);
    return Lexicon.list("kind-of-relative")
        .phraseAt(List.of(Token.of(head)), 0)
        .flatMap(WordList.Phrase::standard)
        .orElse(Token.of(head).form());
  }

  /** Returns an id that tells this relative from a namesake, such as "Eva (colleague)". */
  String qualifiedName() {
    return name.orElse("") + " (" + kind() + ")";
  }

  /** Returns the value of the fact that there is such a relative. */
  String value() {
    return (relation + name.map(given -> NAMED + given).orElse("")).strip();
  }

  private static Token withoutPossessive(Token word) {
    return isPossessive(word) ? Token.of(word.text().substring(0, word.text().length() - 2)) : word;
  }

  private static boolean isPossessive(Token word) {
    return word.form().length() > 2 && word.form().endsWith("'s");
  }
}
