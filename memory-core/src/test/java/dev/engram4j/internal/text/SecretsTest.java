package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  /** Joined to its prefixes at run time, so that scanners find no key in this file. */
  private static final String RANDOM = "q7Zt2LmX9vRb4KdW8nYc3HsF6jPa";

  private static final String PEM = "-----BEGIN RSA " + "PRIVATE KEY-----";

  /** The secret of each text stands between « and ». */
  static Stream<String> secrets() {
    return Stream.of(
        "Use «sk-proj-" + RANDOM + "» for now.",
        "«sk-" + "abcdefghijklmnopqrstuvwx»",
        "(«ghp_" + RANDOM + "»), «xoxb-" + "1234-5678-" + RANDOM + "»",
        "«AKIA" + "ABCDEFGH23456789» and «AIza" + RANDOM + "»",
        "try «acme_live_" + RANDOM + "».",
        "密钥是«sk-" + RANDOM + "»。",
        "cookie «eyJhbGciOiJub25lIn0" + ".eyJzdWIiOiJhbm4ifQ." + RANDOM + "».",
        "https://hooks.slack.com/services/«T000/B000/" + RANDOM + "»",
        "postgres://ann:«hunter»@db.example.org:5432/app",
        "redis://:«p@ssw0rd»@cache and mail ann@example.org",
        "https://ann@example.org:«s3cret»@example.org/x",
        "jdbc:postgresql://db/app?user=ann&password=«tiger»&ssl=true",
        "Server=db;Pwd=«tiger»;User Id=ann",
        "curl -u ann:«tiger» https://example.org",
        "My password is «hunter2», don't tell.",
        "my password is «swordfish»",
        "The password for the staging database is «Tr0ub4dor&3».",
        "I changed my password to «c0rrect-h0rse!» yesterday",
        "The wifi passphrase is \"«correct horse battery»\".",
        "Mein Passwort ist «Sommer2024»",
        "**Password:** «tiger»",
        "mysql --password «hunter22» app",
        "export DB_PASSWORD=«tiger»\nexport DB_USER=ann",
        "{\"clientSecret\":\"«a1b2c3d4e5»\",\"password\": \"«a b»\",\"user\":\"ann\"}",
        "{\\\"password\\\":\\\"«tiger»\\\"}",
        "api_key: «3f786850e387550fdc7b»",
        "My API key is «123e4567-e89b-12d3-a456-426614174000».",
        "the secret token: «abcd1234efgh»",
        "aws_secret_access_key = «wJal/" + RANDOM + "+x»",
        "Authorization: Bearer «" + RANDOM + "»",
        "Authorization: Basic «YW5uOnRpZ2VyMTIz»",
        "Here is the key «" + RANDOM + "»",
        "My PIN is «4821».",
        "«" + PEM + "\nDEK-Info: AES-128\n" + RANDOM + "\n-----END RSA PRIVATE KEY-----» thanks",
        "«" + PEM + "\n" + RANDOM + "\n" + RANDOM + "»\nand it was cut off",
        "Card «4111 1111 1111 1111» 12/29, CVV «123»",
        "«5555-5555-5555-4444», «3782 822463 10005» or «6011111111111117».");
  }

  static Stream<String> harmless() {
    return Stream.of(
        "Fixed in commit 9fceb02d0ae598e95dc970b74767f19372d61af8 (9fceb02).",
        "The idempotency key is 123e4567-e89b-12d3-a456-426614174000.",
        "cache key: 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "41111111-1111-1111-1111-111111111111 at 1703505600006, pi 3.4111111111111111",
        "Order 4111 1111 1111 1112, phone +44 20 7946 0958, ERR_4021",
        "I forgot my password. The password is wrong, and my password was reset yesterday.",
        "A strong password is essential for safety. The password is too short.",
        "The password is case-sensitive and the password is 12 characters long.",
        "Reset your password to regain access.",
        "The secret is patience, and the key is practice. This token is ERC-20.",
        "max_tokens=4096, token: 512, the bearer of bad news",
        "password = request.getParameter(\"p\"); password: string; token = os.environ['T']",
        "password = db.Column(db.String(120), nullable=False)",
        "password=${DB_PASSWORD} api_key=<your key> API_KEY=YOUR_API_KEY PWD=/home/ann",
        "postgres://ann:${PASSWORD}@db, http://localhost:8080/@ann, ssh://git@example.org:22/a",
        "sk-learn-is-a-library and task-management-for-2024-planning",
        "Connect pin 13 to ground. I was spinning 1000 plates.",
        "-----BEGIN PUBLIC KEY-----\n" + RANDOM + "\n-----END PUBLIC KEY-----",
        "https://docs.example.org/d/" + RANDOM + "/edit",
        "");
  }

  @ParameterizedTest
  @MethodSource("secrets")
  void aSecretGoesAndTheTextAroundItStays(String marked) {
    assertThat(Secrets.redact(marked.replaceAll("[«»]", "")))
        .isEqualTo(marked.replaceAll("«[^»]*»", Secrets.MARK));
  }

  @ParameterizedTest
  @MethodSource("harmless")
  void textWithoutASecretIsUntouched(String text) {
    assertThat(Secrets.redact(text)).isSameAs(text);
  }

  @Test
  void redactingTwiceChangesNothingMore() {
    List<String> parts =
        Stream.concat(secrets(), harmless()).map(text -> text.replaceAll("[«»]", "")).toList();
    Random random = new Random(1);
    for (int round = 0; round < 5_000; round++) {
      StringBuilder text = new StringBuilder();
      for (int i = 0; i < 4; i++) {
        String part = parts.get(random.nextInt(parts.size()));
        text.append(part, 0, random.nextInt(part.length() + 1))
            .append(random.nextBoolean() ? " " : "");
      }
      String once = Secrets.redact(text.toString());
      assertThat(Secrets.redact(once)).as("%s", text).isEqualTo(once);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "password=",
        "key:",
        "token '",
        "pin is ",
        "a://b:",
        "@",
        "1",
        "4111 ",
        "sk-",
        "eyJ",
        "a.",
        "A-",
        PEM,
        "curl -u "
      })
  @Timeout(120)
  void theLongestRepetitiveTextNeitherHangsNorOverflowsTheStack(String unit) {
    String text = "token=" + unit.repeat(1_000_000 / unit.length()) + "\n\n. password=hunter2";

    assertThat(Secrets.redact(text).endsWith("password=" + Secrets.MARK)).isTrue();
  }
}
