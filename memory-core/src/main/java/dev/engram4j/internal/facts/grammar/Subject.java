package dev.engram4j.internal.facts.grammar;

import dev.engram4j.SemanticFact;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Whom a fact is about, and how to speak of them.
 *
 * @param id the fact's subject
 * @param name how a sentence calls them, such as "the user's sister"
 * @param writer how a sentence calls the writer, who may be someone else
 * @param unique whether the id means one person, which "friend" does not
 */
record Subject(String id, String name, String writer, boolean unique) {
  static final Subject USER = writer(SemanticFact.USER, "the user");

  private static final Map<String, String> PRONOUNS =
      Map.of(
          "i", "they",
          "we", "they",
          "me", "them",
          "us", "them",
          "my", "their",
          "our", "their",
          "mine", "theirs",
          "myself", "themselves");

  static Subject writer(String id, String name) {
    return new Subject(id, name, name, true);
  }

  /** Returns a relative of this subject. */
  Subject relative(Relative relative) {
    String role = name + "'s " + relative.relation();
    String unnamed = id.equals(SemanticFact.USER) ? relative.relation() : role;
    return new Subject(
        relative.name().orElse(unnamed),
        role + relative.name().map(given -> " " + given).orElse(""),
        name,
        relative.name().isPresent() || !Lexicon.list("one-of-many").has(relative.relation()));
  }

  Subject withId(String other) {
    return new Subject(other, name, writer, unique);
  }

  boolean isUser() {
    return id.equals(SemanticFact.USER);
  }

  /** Returns a first-person clause in the third person. */
  String retell(List<Token> clause) {
    List<Token> words = new ArrayList<>(shift(clause));
    if (Lexicon.list("my").isAt(clause, 0)) {
      words.set(0, Token.of(name + "'s"));
    } else if (clause.size() > 1) {
      words.set(0, Token.of(name));
      words.set(1, Token.of(Verbs.thirdPerson(clause.get(1).form())));
    }
    return Token.join(words);
  }

  /** Returns words with the writer's pronouns in the third person. */
  List<Token> shift(List<Token> said) {
    List<Token> words = new ArrayList<>();
    for (int at = 0; at < said.size(); at++) {
      Token word = said.get(at);
      boolean afterI = Token.formAt(said, at - 1).equals("i");
      if (PRONOUNS.containsKey(word.form()) && !word.text().equals("US")) {
        String pronoun = PRONOUNS.get(word.form());
        boolean ambiguous = !name.equals(writer);
        words.add(
            Token.of(!ambiguous ? pronoun : pronoun.equals("their") ? writer + "'s" : writer));
      } else if (afterI && (word.is("am") || word.is("was"))) {
        words.add(Token.of(word.is("am") ? "are" : "were"));
      } else {
        words.add(word);
      }
    }
    return words;
  }
}
