# The shapes of tokens, as their issuers document or make them, with invented values.
#   via       jwt or introspection; both if left out
#   header    the JWT's typ header
#   claims    iss and exp are added unless they are given. A null removes one from a JWT.
#   caller    the name and scopes of a token that gets in
#   refused   or else the reason
# Every ID token names this service as its audience, so that the audience check cannot hide a mistake.

Keycloak access:
  header: JWT
  claims: { typ: Bearer, aud: [service, account], sub: u1, azp: web, sid: s1, auth_time: 1, scope: openid read, email_verified: true }
  caller: u1 openid read
Keycloak access with a nonce and no scope:
  claims: { typ: Bearer, aud: service, sub: u1, azp: service, nonce: n1, auth_time: 1 }
  caller: u1
Keycloak access with no sub:
  claims: { typ: Bearer, aud: service, azp: web, preferred_username: ada, scope: read }
  caller: ada read
Keycloak access with no audience mapper:
  claims: { typ: Bearer, aud: account, sub: u1, azp: service, client_id: service, scope: read }
  refused: wrong-audience
Keycloak ID:
  header: JWT
  claims: { typ: ID, aud: service, sub: u1, azp: service, sid: s1 }
  refused: id-token
Keycloak refresh:
  claims: { typ: Refresh, aud: service, sub: u1, azp: service, scope: read }
  refused: not-access-token
Keycloak offline:
  claims: { typ: Offline, aud: service, sub: u1, azp: service, scope: offline_access read }
  refused: not-access-token
Keycloak DPoP:
  claims: { typ: DPoP, aud: service, sub: u1, scope: read, cnf: { jkt: k1 } }
  refused: sender-constrained

Cognito access:
  via: jwt
  claims: { token_use: access, sub: u1, client_id: service, scope: api/read, auth_time: 1, username: ada, version: 2 }
  caller: u1 api/read
Cognito access for a resource:
  via: jwt
  claims: { token_use: access, sub: u1, client_id: web, aud: service, scope: read }
  caller: u1 read
Cognito access for another resource:
  via: jwt
  claims: { token_use: access, sub: u1, client_id: service, aud: "https://other.example", scope: read }
  refused: wrong-audience
Cognito access of another client:
  via: jwt
  claims: { token_use: access, sub: u1, client_id: other, scope: read }
  refused: wrong-audience
Cognito ID:
  via: jwt
  claims: { token_use: id, sub: u1, aud: service, "cognito:username": ada, auth_time: 1 }
  refused: id-token

Entra v1 access:
  via: jwt
  header: JWT
  claims: { ver: "1.0", aud: service, sub: u1, appid: web, appidacr: "0", amr: [pwd], scp: read write, uti: t1, unique_name: ada }
  caller: u1 read write
Entra v1 access for an application:
  via: jwt
  claims: { ver: "1.0", aud: service, sub: a1, appid: batch, appidacr: "1", roles: [Reader], uti: t1 }
  caller: a1
Entra v2 access:
  via: jwt
  claims: { ver: "2.0", aud: service, sub: u1, azp: web, azpacr: "0", scp: read, sid: s1, uti: t1, name: Ada }
  caller: u1 read
Entra v2 access for the application itself:
  via: jwt
  claims: { ver: "2.0", aud: service, sub: a1, azp: service, azpacr: "2", uti: t1 }
  caller: a1
Entra v1 ID:
  via: jwt
  claims: { ver: "1.0", aud: service, sub: u1, amr: [pwd], nonce: n1, unique_name: ada, uti: t1 }
  refused: id-token
Entra v2 ID with roles and no nonce:
  via: jwt
  claims: { ver: "2.0", aud: service, sub: u1, roles: [Reader], preferred_username: ada, uti: t1 }
  refused: id-token

Okta access:
  via: jwt
  claims: { ver: 1, jti: AT.1, aud: service, sub: ada, cid: web, uid: u1, scp: [openid, read], auth_time: 1 }
  caller: ada openid read
Okta access, introspected:
  via: introspection
  claims: { token_type: Bearer, jti: AT.1, aud: service, sub: ada, username: ada, client_id: web, uid: u1, scope: read }
  caller: ada read
Okta ID:
  claims: { ver: 1, jti: ID.1, aud: service, sub: u1, amr: [pwd], idp: i1, auth_time: 1 }
  refused: id-token
Okta ID that is called a bearer token:
  via: introspection
  claims: { token_type: Bearer, jti: ID.1, aud: service, sub: u1, amr: [pwd], auth_time: 1 }
  refused: id-token

Auth0 access:
  via: jwt
  header: JWT
  claims: { aud: [service, "https://login.example/userinfo"], sub: auth0|1, azp: web, scope: openid read }
  caller: auth0|1 openid read
Auth0 access for a machine with no scope:
  via: jwt
  claims: { aud: service, sub: batch@clients, azp: batch, gty: client-credentials }
  caller: batch@clients
Auth0 ID:
  via: jwt
  claims: { aud: service, sub: auth0|1, nickname: ada, name: Ada, email: ada@example.com, email_verified: true }
  refused: id-token

Spring access:
  claims: { aud: service, sub: ada, nbf: 1, jti: j1, scope: [openid, read] }
  caller: ada openid read
Spring access with no scope:
  claims: { aud: service, sub: service, nbf: 1, jti: j1 }
  caller: service
Spring ID:
  via: jwt
  claims: { aud: service, sub: ada, azp: service, jti: j1 }
  refused: id-token
Spring ID, introspected:
  via: introspection
  claims: { aud: [service], sub: ada, azp: service, client_id: service, jti: j1 }
  refused: id-token
Spring refresh token or authorization code:
  via: introspection
  claims: { client_id: service, iat: 1 }
  refused: not-access-token

RFC 9068:
  header: at+jwt
  claims: { aud: service, sub: u1, client_id: web, jti: j1, iat: 1, auth_time: 1, scope: read }
  caller: u1 read
RFC 9068 with the full media type and no scope:
  via: jwt
  header: application/AT+JWT
  claims: { aud: service, sub: u1, client_id: web, jti: j1, iat: 1, auth_time: 1, amr: [pwd] }
  caller: u1
RFC 9068 with no expiry:
  via: jwt
  header: at+jwt
  claims: { aud: service, sub: u1, client_id: web, scope: read, exp: null }
  refused: invalid-claims
RFC 8705 certificate-bound:
  claims: { aud: service, sub: u1, scope: read, cnf: { "x5t#S256": c1 } }
  refused: sender-constrained
RFC 9449 key-bound:
  claims: { aud: service, sub: u1, scope: read, cnf: { jkt: k1 } }
  refused: sender-constrained
RFC 9449 by its type alone:
  via: introspection
  claims: { token_type: DPoP, sub: u1, scope: read }
  refused: sender-constrained
Logout token:
  claims: { aud: service, sub: u1, events: { "http://schemas.openid.net/event/backchannel-logout": {} } }
  refused: not-access-token
Logout token by its header:
  via: jwt
  header: logout+jwt
  claims: { aud: service, sub: u1 }
  refused: not-access-token
ID token with a hash of its access token:
  claims: { aud: service, sub: u1, at_hash: h1, scope: read }
  refused: id-token
ID token with only a nonce:
  claims: { aud: service, sub: u1, nonce: n1 }
  refused: id-token
Access token with a nonce:
  claims: { aud: service, sub: u1, nonce: n1, auth_time: 1, scope: read }
  caller: u1 read
Refresh token by token_type:
  claims: { token_type: refresh_token, aud: service, sub: u1, scope: read }
  refused: not-access-token
Refresh token by token_use, called a bearer token:
  claims: { token_type: Bearer, token_use: refresh_token, aud: service, sub: u1, scope: read }
  refused: not-access-token

No type, scope or audience, none of which RFC 7662 requires:
  via: introspection
  claims: { username: u1 }
  caller: u1
No audience, introspected:
  via: introspection
  claims: { token_type: bearer, sub: u1, scope: "read  write" }
  caller: u1 read write
An empty audience and null claims, introspected:
  via: introspection
  claims: { aud: [], sub: u1, scp: read, scope: null, cnf: null, nbf: null }
  caller: u1 read
The application's name as the audience:
  via: introspection
  claims: { aud: shop, sub: u1 }
  caller: u1
No audience in a JWT:
  via: jwt
  claims: { sub: u1, client_id: service, scope: read }
  refused: wrong-audience
Another audience:
  claims: { aud: [other, Service], sub: u1, scope: read }
  refused: wrong-audience
Another issuer:
  via: jwt
  claims: { iss: "https://other.example", aud: service, sub: u1, scope: read }
  refused: wrong-issuer
Scopes as a list in scp:
  claims: { aud: service, sub: u1, scp: [read, write] }
  caller: u1 read write
A client with no sub:
  claims: { aud: service, client_id: batch, scope: read }
  caller: batch read
An empty sub:
  claims: { aud: service, sub: "", client_id: batch, scope: read }
  caller: batch read
A number as sub:
  claims: { aud: service, sub: 42, scope: read }
  caller: 42 read
Expired:
  claims: { aud: service, sub: u1, scope: read, exp: 1000 }
  refused: expired
Not valid yet:
  claims: { aud: service, sub: u1, scope: read, nbf: 4000000000 }
  refused: not-yet-valid

An expiry that is not a number:
  via: introspection
  claims: { sub: u1, scope: read, exp: soon }
  refused: invalid-claims
An expiry beyond any date:
  via: introspection
  claims: { sub: u1, scope: read, exp: 1.0e+30 }
  refused: invalid-claims
Issued after its expiry:
  via: introspection
  claims: { sub: u1, scope: read, iat: 4000000000 }
  refused: invalid-claims
An audience that is an object:
  via: introspection
  claims: { aud: { service: true }, sub: u1, scope: read }
  refused: invalid-claims
A sub that is an object:
  via: introspection
  claims: { sub: { id: 1 }, scope: read }
  refused: invalid-claims
Scopes that are not text:
  claims: { aud: service, sub: u1, scope: [{ read: true }] }
  refused: invalid-claims
A cnf that is not an object:
  claims: { aud: service, sub: u1, scope: read, cnf: k1 }
  refused: sender-constrained
