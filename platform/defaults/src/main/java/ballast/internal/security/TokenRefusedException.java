package ballast.internal.security;

import org.springframework.security.oauth2.server.resource.InvalidBearerTokenException;

/** A 401. Its message goes into a reply header, so it is the same for every reason. */
final class TokenRefusedException extends InvalidBearerTokenException {

    private final Refusal reason;
    private final String explanation;

    /** @param explanation for the log. It must contain no caller-supplied text. */
    TokenRefusedException(Refusal reason, String explanation) {
        super("The token is inactive, expired or not meant for this service.");
        this.reason = reason;
        this.explanation = explanation;
    }

    Refusal reason() {
        return reason;
    }

    String explanation() {
        return explanation;
    }

    /** No stack trace, since refusals can be very frequent and are cached. */
    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
