package ballast.internal.security;

import java.util.Locale;

/** Why a token was refused. The code is in the metric and the log, and never in the reply. */
enum Refusal {
    MALFORMED,
    INACTIVE,
    BAD_SIGNATURE,
    WRONG_ISSUER,
    ID_TOKEN,
    NOT_ACCESS_TOKEN,
    SENDER_CONSTRAINED,
    WRONG_AUDIENCE,
    EXPIRED,
    NOT_YET_VALID,
    INVALID_CLAIMS;

    String code() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
