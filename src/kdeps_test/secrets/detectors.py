"""The detection rules, a row each.

They are those that CyberBoar takes from the default set of gitleaks (https://github.com/gitleaks/gitleaks,
Copyright (c) 2019 Zachary Rice, MIT licence). The ids, thresholds and sample values are gitleaks' own.
Expressions are RE2, with the alphabets of `shapes.ALPHABETS` in angle brackets.
"""

from __future__ import annotations

from kdeps_test.secrets.shapes import Detector, assigned, bounded, exact, stopped, usual_cases

# Keys from Google's documentation, less their prefix.
_GCP_SAMPLES = (
    "Syabcdefghijklmnopqrstuvwxyz1234567|SyAnLA7NfeLquW1tJFpx_eQCxoX-oo6YyIs|SyCkEhVjf3pduRDt6d1yKOMitrUEke8agEM|"
    "SyDMAScliyLx7F0NPDEJi1QmyCgHIAODrlU|SyD3asb-2pEZVqMkmL6M9N6nHZRR_znhrh0|yDNSXIbFmlXbIE6mCzDLQAqITYefhixbX4A|"
    "SyAdOS2zB6NCsk1pCdZ4-P6GBdi_UUPwX7c|SyASWm6HmTMdYWpgMnjRBjxcQ9CKctWmLd4|SyANUvH9H9BsUccjsu2pCmEkOPjjaXeDQgY|"
    "SyA5_iVawFQ8ABuTZNUdcwERLJv_a_p4wtM|SyA4UrcGxgwQFTfaI3no3t7Lt1sjmdnP5sQ|SyDSb51JiIcB6OJpwwMicseKRhhrOq1cS7g|"
    "SyBF2RrAIm4a0mO64EShQfqfd2AFnzAvvuU|SyBcE-OOIbhjyR83gm4r2MFCu4MJmprNXsw|SyB8qGxt4ec15vitgn44duC5ucxaOi4FmqE|"
    "SyA8vmApnrHNFE0bApF4hoZ11srVL_n0nvY"
)
# The names of a JWT header's fields, as they look when the token is encoded a second time.
_JWT_FIELDS = (
    "aGJHY2lPaU|aGNIVWlPaU|aGNIWWlPaU|aGRXUWlPaU|aU5qUWlP|amNtbDBJanBi|amRIa2lPaU|bGNHc2lPbn|bGJtTWlPaU|"
    "cWEzVWlPaU|cWQyc2lPb|cGMzTWlPaU|cGRpSTZJ|cmFXUWlP|clpYbGZiM0J6SWpwY|cmRIa2lPaUp|dWIyNWpaU0k2|d01tTWlP|"
    "d01uTWlPaU|d2NIUWlPaU|emRXSWlPaU|emRuUWlP|MFlXY2lPaU|MGVYQWlPaUp|MWNtd2l|MWMyVWlPaUp|MlpYSWlPaU|"
    "MlpYSnphVzl1SWpv|NElqb2|NE5XTWlP|NE5YUWlPaU|NE5YUWpVekkxTmlJNkl|NE5YVWlPaU|NmFYQWlPaU"
)
_CURL_HEADER = (
    r"(?i:Authorization:[ \t]{0,5}(?:Basic[ \t](<B>{8,}={0,3})|(?:(?:Bearer|Token|Api-Token)[ \t])?([\w=~@.+/-]{8,}))"
    r"|(?:X-(?:[a-z]+-)?)?(?:Api-?)?(?:Key|Token):[ \t]{0,5}([\w=~@.+/-]{8,}))"
)
_CURL_LOGIN = (
    r""""(?::[^"]{3,}|[^:"]{3,}:(?:[^"]{3,})?)"|'[^:']{3,}:[^']{3,}'"""
    r"""|(?:"[^"]{3,}"|'[^']{3,}'|[\w$@.-]+):(?:"[^"]{3,}"|'[^']{3,}'|[\w${}@.-]+)"""
)
_CURL_PLACEHOLDER = (
    r"""[^:]:(?:changeit|changeme|pass|pwd|test|token|\*|x|\[[^\]]+\]|['"]?\$(?:\w|\{\w+\}))"""
    r"""|<[^>]+>['"]?:['"]?<[^>]+>|<[^:]+:[^>]+>|\$\([^)]+\):\$\([^)]+\)|\{\{[^}]+\}\}['"]?:['"]?\$?\{\{[^}]+\}\}"""
)
_TEAMS_ID = "<l>{8}-(?:<l>{4}-){3}<l>{12}"

DETECTORS = (
    # Found anywhere, even inside a longer word
    Detector("1password-service-account-token", "ops_", "ops_eyJ<B>{250,}={0,3}", 4),
    Detector("age-secret-key", "age-secret-key-1", "AGE-SECRET-KEY-1[02-9AC-HJ-NP-Z]{58}"),
    Detector(
        "aws-amazon-bedrock-api-key-short-lived",
        "bedrock-api-key-",
        "bedrock-api-key-[Y]mVkcm9jay5hbWF6b25hd3MuY29t",
        3,
    ),
    Detector("clojars-api-token", "clojars_", "(?i)clojars_<A>{60}", 2),
    Detector("doppler-api-token", "dp.pt.", r"dp\.pt\.<A>{43}", 2),
    Detector("duffel-api-token", "duffel_", "duffel_(?:test|live)_<E>{43}", 2),
    Detector("dynatrace-api-token", "dt0c01.", r"dt0c01\.<A>{24}\.<A>{64}", 4),
    Detector("flutterwave-encryption-key", "flwseck_test", "FLWSECK_TEST-<G>{12}", 2),
    Detector("flutterwave-public-key", "flwpubk_test", "FLWPUBK_TEST-<G>{32}-[Xx]", 2),
    Detector("flutterwave-secret-key", "flwseck_test", "FLWSECK_TEST-<G>{32}-[Xx]", 2),
    Detector("frameio-api-token", "fio-u-", "fio-u-<E>{64}"),
    Detector("github-app-token", "ghu_ ghs_", "gh[us]_<A>{36}", 3),
    Detector("github-fine-grained-pat", "github_pat_", r"github_pat_\w{82}", 3),
    Detector("github-oauth", "gho_", "gho_<A>{36}", 3),
    Detector("github-pat", "ghp_", "ghp_<A>{36}", 3),
    Detector("github-refresh-token", "ghr_", "ghr_<A>{36}", 3),
    Detector("gitlab-cicd-job-token", "glcbt-", "glcbt-<A>{1,5}_<W>{20}", 3),
    Detector("gitlab-deploy-token", "gldt-", "gldt-<W>{20}", 3),
    Detector("gitlab-feature-flag-client-token", "glffct-", "glffct-<W>{20}", 3),
    Detector("gitlab-feed-token", "glft-", "glft-<W>{20}", 3),
    Detector("gitlab-incoming-mail-token", "glimt-", "glimt-<W>{25}", 3),
    Detector("gitlab-kubernetes-agent-token", "glagent-", "glagent-<W>{50}", 3),
    Detector("gitlab-oauth-app-secret", "gloas-", "gloas-<W>{64}", 3),
    Detector("gitlab-pat", "glpat-", "glpat-<W>{20}", 3),
    Detector("gitlab-ptt", "glptt-", "glptt-<h>{40}", 3),
    Detector("gitlab-rrt", "gr1348941", "GR1348941<W>{20}", 3),
    Detector("gitlab-runner-authentication-token", "glrt-", "glrt-<W>{20}", 3),
    Detector("gitlab-scim-token", "glsoat-", "glsoat-<W>{20}", 3),
    Detector("gitlab-session-cookie", "_gitlab_session=", "_gitlab_session=<l>{32}", 3),
    Detector("harness-api-key", "pat. sat.", r"[ps]at\.<W>{22}\.<A>{24}\.<A>{20}"),
    Detector("hashicorp-tf-api-token", "atlasv1", r"<A>{14}\.atlasv1\.<E>{60,70}", 3.5),
    Detector("linear-api-key", "lin_api_", "lin_api_<A>{40}", 2),
    Detector("pypi-upload-token", "pypi-ageichlwas5vcmc", "pypi-AgEIcHlwaS5vcmc<W>{50,1000}", 3),
    Detector("shopify-access-token", "shpat_", "shpat_<H>{32}", 2),
    Detector("shopify-custom-access-token", "shpca_", "shpca_<H>{32}", 2),
    Detector("shopify-private-app-access-token", "shppa_", "shppa_<H>{32}", 2),
    Detector("shopify-shared-secret", "shpss_", "shpss_<H>{32}", 2),
    Detector("slack-app-token", "xapp", r"(?i)xapp-\d-<A>+-\d+-<A>+", 2),
    Detector("slack-bot-token", "xoxb", r"xoxb-\d{10,13}-\d{10,13}[A-Za-z0-9-]*", 3),
    Detector("slack-config-access-token", "xoxe.xox", r"(?i)xoxe\.xox[bp]-\d-<A>{163,166}", 2),
    Detector("slack-config-refresh-token", "xoxe-", r"(?i)xoxe-\d-<A>{146}", 2),
    Detector("slack-legacy-bot-token", "xoxb", r"xoxb-\d{8,14}-<A>{18,26}", 2),
    Detector("slack-legacy-token", "xoxo xoxs", r"xox[os]-(?:\d+-){3}<H>+", 2),
    Detector("slack-legacy-workspace-token", "xoxa xoxr", r"xox[ar]-(?:\d-)?<A>{8,48}", 2),
    Detector("slack-user-token", "xoxp- xoxe-", r"xox[pe](?:-\d{10,13}){3}-[A-Za-z0-9-]{28,34}", 2),
    Detector(
        "slack-webhook-url",
        "hooks.slack.com",
        r"(?:https?://)?hooks\.slack\.com/(?:services|workflows|triggers)/<B>{43,56}",
    ),
    Detector("twilio-api-key", "sk", "SK<H>{32}", 3),
    # Between word boundaries
    Detector("1password-secret-key", "a3-", bounded("A3-<U>{6}-(?:<U>{11}|<U>{6}-<U>{5})(?:-<U>{5}){3}"), 3.8),
    Detector("airtable-personnal-access-token", "airtable", bounded(r"pat<A>{14}\.<h>{64}")),
    Detector("artifactory-api-key", "akcp", bounded("AKCp<A>{69}"), 4.5),
    Detector("artifactory-reference-token", "cmvmd", bounded("cmVmd<A>{59}"), 4.5),
    Detector(
        "aws-access-token", "a3t akia asia abia acca", bounded("(?:A3T<U>|A[KSB]IA|ACCA)[A-Z2-7]{16}"), 3, "EXAMPLE$"
    ),
    Detector("clickhouse-cloud-api-secret-key", "4b1d", bounded("4b1d<A>{38}"), 3),
    Detector("easypost-api-token", "ezak", bounded("EZAK<A>{54}"), 2),
    Detector("easypost-test-api-token", "eztk", bounded("EZTK<A>{54}"), 2),
    Detector("gitlab-pat-routable", "glpat-", bounded(r"glpat-<W>{27,300}\.<l>{9}"), 4),
    Detector("gitlab-runner-authentication-token-routable", "glrt-", bounded(r"glrt-t\d_<W>{27,300}\.<l>{9}"), 4),
    Detector("perplexity-api-key", "pplx-", bounded("pplx-<A>{48}"), 4),
    # After a word boundary and before a stop
    Detector("adobe-client-secret", "p8e-", stopped("p8e-<A>{32}"), 2),
    Detector("alibaba-access-key-id", "ltai", stopped("LTAI<A>{20}"), 2),
    Detector("anthropic-admin-api-key", "sk-ant-admin01", stopped("sk-ant-admin01-<W>{93}AA")),
    Detector("anthropic-api-key", "sk-ant-api03", stopped("sk-ant-api03-<W>{93}AA")),
    Detector(
        "authress-service-client-access-key",
        ".acc_ .acc-",
        stopped(r"(?:sc|ext|scauth|authress)_<A>{5,30}\.<A>{4,6}\.acc[_-][A-Za-z0-9-]{10,32}\.[\w=+/-]{30,120}"),
        2,
    ),
    Detector("aws-amazon-bedrock-api-key-long-lived", "absk", stopped("ABSK<B>{109,269}={0,2}"), 3),
    Detector("cloudflare-origin-ca-key", "v1.0-", stopped(r"v1\.0-<h>{24}-<h>{146}"), 2),
    Detector("databricks-api-token", "dapi", stopped(r"dapi<h>{32}(?:-\d)?"), 3),
    Detector("digitalocean-access-token", "doo_v1_", stopped("doo_v1_<h>{64}"), 3),
    Detector("digitalocean-pat", "dop_v1_", stopped("dop_v1_<h>{64}"), 3),
    Detector("digitalocean-refresh-token", "dor_v1_", stopped("(?i)dor_v1_<H>{64}")),
    Detector("facebook-access-token", "facebook", stopped(r"\d{15,16}[|%]<W>{27,40}"), 3),
    Detector("facebook-page-access-token", "eaam eaac", stopped("EAA[MC]<A>{100,}"), 4),
    Detector("flyio-access-token", "fo1_ fm1 fm2_", stopped("fo1_<W>{43}|fm(?:1a|1r|2)_<B>{100,}={0,3}"), 4),
    Detector("gcp-api-key", "aiza", stopped("AIza<W>{35}"), 4, _GCP_SAMPLES),
    Detector("grafana-api-key", "eyjrijoi", stopped("(?i)eyJrIjoi<A>{70,400}={0,3}"), 3),
    Detector("grafana-cloud-api-token", "glc_", stopped("(?i)glc_<B>{32,400}={0,3}"), 3),
    Detector("grafana-service-account-token", "glsa_", stopped("(?i)glsa_<A>{32}_<H>{8}"), 3),
    Detector("heroku-api-key-v2", "hrku-aa", stopped("HRKU-AA<W>{58}"), 4),
    Detector("huggingface-access-token", "hf_", stopped("hf_[A-Za-z]{34}"), 2),
    Detector("huggingface-organization-api-token", "api_org_", stopped("api_org_[A-Za-z]{34}"), 2),
    Detector("infracost-api-token", "ico-", stopped("ico-<A>{32}"), 3),
    Detector("intra42-client-secret", "s-s4t2", stopped("s-s4t2(?:ud|af)-<H>{64}"), 3),
    Detector("jwt", ".ey", stopped(r"ey<A>{17,}\.ey[\w/\\-]{17,}\.(?:[\w/\\-]{10,}={0,2})?"), 3),
    Detector("maxmind-license-key", "_mmk", stopped("<A>{6}_<A>{29}_mmk"), 4),
    Detector("notion-api-token", "ntn_", stopped(r"ntn_\d{11}<A>{35}"), 4),
    Detector("npm-access-token", "npm_", stopped("(?i)npm_<A>{36}"), 2),
    Detector("octopus-deploy-api-key", "api-", stopped("API-<U>{26}"), 3),
    Detector(
        "openai-api-key",
        "t3blbkfj",
        stopped(
            r"sk-(?:proj|svcacct|admin)-(?:<W>{74}|<W>{58})T3BlbkFJ(?:<W>{73}|<W>{57})\w|sk-<A>{20}T3BlbkFJ<A>{20}"
        ),
        3,
    ),
    Detector("planetscale-api-token", "pscale_tkn_", stopped(r"pscale_tkn_[\w=.-]{32,64}"), 3),
    Detector("planetscale-oauth-token", "pscale_oauth_", stopped(r"pscale_oauth_[\w=.-]{32,64}"), 3),
    Detector("planetscale-password", "pscale_pw_", stopped(r"(?i)pscale_pw_[\w=.-]{32,64}"), 3),
    Detector("postman-api-token", "pmak-", stopped("PMAK-<H>{24}-<H>{34}"), 3),
    Detector("prefect-api-token", "pnu_", stopped("pnu_<A>{36}"), 2),
    Detector("pulumi-api-token", "pul-", stopped("pul-<h>{40}"), 2),
    Detector("readme-api-token", "rdme_", stopped("rdme_<l>{70}"), 2),
    Detector("rubygems-api-token", "rubygems_", stopped("rubygems_<h>{48}"), 2),
    Detector("scalingo-api-token", "tk-us-", stopped("tk-us-<W>{48}"), 2),
    Detector("sendgrid-api-token", "sg.", stopped(r"SG\.[\w=.-]{66}"), 2),
    Detector("sendinblue-api-token", "xkeysib-", stopped("xkeysib-<h>{64}-<A>{16}"), 2),
    Detector("sentry-user-token", "sntryu_", stopped("sntryu_<h>{64}"), 3.5),
    Detector("settlemint-application-access-token", "sm_aat_", stopped("sm_aat_<A>{16}"), 3),
    Detector("settlemint-personal-access-token", "sm_pat_", stopped("sm_pat_<A>{16}"), 3),
    Detector("settlemint-service-access-token", "sm_sat_", stopped("sm_sat_<A>{16}"), 3),
    Detector("shippo-api-token", "shippo_", stopped("shippo_(?:live|test)_<H>{40}"), 2),
    Detector("sourcegraph-access-token", "sgp_ sourcegraph", stopped("(?i)(?:sgp_(?:<H>{16}_|local_)?)?<H>{40}"), 3),
    Detector("square-access-token", "eaaa sq0atp-", stopped("(?:EAAA|sq0atp-)<W>{22,60}"), 2),
    Detector("stripe-access-token", "k_test_ k_live_ k_prod_", stopped("[sr]k_(?:test|live|prod)_<A>{10,99}"), 2),
    Detector("vault-batch-token", "hvb.", stopped(r"hvb\.<W>{138,300}"), 4),
    Detector("vault-service-token", "s.", stopped(r"hvs\.<W>{90,120}|s\.<A>{24}"), 3.5, r"s\.[A-Za-z]{24}"),
    # Assigned to a name
    Detector("adafruit-api-key", "adafruit", assigned("adafruit", "<W>{32}")),
    Detector("adobe-client-id", "adobe", assigned("adobe", "<H>{32}"), 2),
    Detector("airtable-api-key", "airtable", assigned("airtable", "<A>{17}")),
    Detector("algolia-api-key", "algolia", assigned("algolia", "<A>{32}")),
    Detector("alibaba-secret-key", "alibaba", assigned("alibaba", "<A>{30}"), 2),
    Detector("asana-client-id", "asana", assigned("asana", r"\d{16}")),
    Detector("asana-client-secret", "asana", assigned("asana", "<A>{32}")),
    Detector("beamer-api-token", "beamer", assigned("beamer", "b_<E>{44}")),
    Detector("bitbucket-client-id", "bitbucket", assigned("bitbucket", "<A>{32}")),
    Detector("bitbucket-client-secret", "bitbucket", assigned("bitbucket", "<E>{64}")),
    Detector("bittrex-access-key", "bittrex", assigned("bittrex", "<A>{32}")),
    Detector("bittrex-secret-key", "bittrex", assigned("bittrex", "<A>{32}")),
    Detector("cisco-meraki-api-key", "meraki", assigned(usual_cases("meraki"), exact("<h>{40}")), 3),
    Detector("cloudflare-api-key", "cloudflare", assigned("cloudflare", "<W>{40}"), 2),
    Detector("cloudflare-global-api-key", "cloudflare", assigned("cloudflare", "<H>{37}"), 2),
    Detector("codecov-access-token", "codecov", assigned("codecov", "<A>{32}")),
    Detector("cohere-api-token", "cohere co_api_key", assigned("cohere|co_api_key", "<A>{40}"), 4),
    Detector("coinbase-access-token", "coinbase", assigned("coinbase", "<W>{64}")),
    Detector("confluent-access-token", "confluent", assigned("confluent", "<A>{16}")),
    Detector("confluent-secret-key", "confluent", assigned("confluent", "<A>{64}")),
    Detector("contentful-delivery-api-token", "contentful", assigned("contentful", "<E>{43}")),
    Detector("datadog-access-token", "datadog", assigned("datadog", "<A>{40}")),
    Detector("defined-networking-api-token", "dnkey", assigned("dnkey", "dnkey-<E>{26}-<E>{52}")),
    Detector("discord-api-token", "discord", assigned("discord", "<H>{64}")),
    Detector("discord-client-id", "discord", assigned("discord", r"\d{18}"), 2),
    Detector("discord-client-secret", "discord", assigned("discord", "<E>{32}"), 2),
    Detector("droneci-access-token", "droneci", assigned("droneci", "<A>{32}")),
    Detector("dropbox-api-token", "dropbox", assigned("dropbox", "<A>{15}")),
    Detector("dropbox-long-lived-api-token", "dropbox", assigned("dropbox", "<A>{11}A{10}<E>{43}")),
    Detector("dropbox-short-lived-api-token", "dropbox", assigned("dropbox", r"sl\.<E>{135}")),
    Detector("etsy-access-token", "etsy", assigned(usual_cases("etsy"), "<A>{24}"), 3),
    Detector("facebook-secret", "facebook", assigned("facebook", "<H>{32}"), 3),
    Detector("fastly-api-token", "fastly", assigned("fastly", "<E>{32}")),
    Detector("finicity-api-token", "finicity", assigned("finicity", "<H>{32}")),
    Detector("finicity-client-secret", "finicity", assigned("finicity", "<A>{20}")),
    Detector("finnhub-access-token", "finnhub", assigned("finnhub", "<A>{20}")),
    Detector("flickr-access-token", "flickr", assigned("flickr", "<A>{32}")),
    Detector("freshbooks-access-token", "freshbooks", assigned("freshbooks", "<A>{64}")),
    Detector("gitter-access-token", "gitter", assigned("gitter", "<W>{40}")),
    Detector("gocardless-api-token", "gocardless", assigned("gocardless", "live_<E>{40}")),
    Detector("heroku-api-key", "heroku", assigned("heroku", "<UUID>")),
    Detector("hubspot-api-key", "hubspot", assigned("hubspot", "<UUID>")),
    Detector("intercom-api-key", "intercom", assigned("intercom", "<E>{60}")),
    Detector("jfrog-api-key", "jfrog artifactory bintray xray", assigned("jfrog|artifactory|bintray|xray", "<A>{73}")),
    Detector(
        "jfrog-identity-token", "jfrog artifactory bintray xray", assigned("jfrog|artifactory|bintray|xray", "<A>{64}")
    ),
    Detector("kraken-access-token", "kraken", assigned("kraken", r"[\w=+/-]{80,90}")),
    Detector("kucoin-access-token", "kucoin", assigned("kucoin", "<H>{24}")),
    Detector("kucoin-secret-key", "kucoin", assigned("kucoin", "<UUID>")),
    Detector("launchdarkly-access-token", "launchdarkly", assigned("launchdarkly", "<E>{40}")),
    Detector("linear-client-secret", "linear", assigned("linear", "<H>{32}"), 2),
    Detector("linkedin-client-id", "linked", assigned("linked[_-]?in", "<A>{14}"), 2),
    Detector("linkedin-client-secret", "linked", assigned("linked[_-]?in", "<A>{16}"), 2),
    Detector("lob-api-key", "lob", assigned("lob", "(?:live|test)_<H>{35}")),
    Detector("lob-pub-api-key", "lob", assigned("lob", "(?:live|test)_pub_<H>{31}")),
    Detector("looker-client-id", "looker", assigned("looker", "<A>{20}")),
    Detector("looker-client-secret", "looker", assigned("looker", "<A>{24}")),
    Detector("mailchimp-api-key", "mailchimp", assigned("mailchimp(?:SDK.initialize)?", r"<H>{32}-us\d\d")),
    Detector("mailgun-private-api-token", "mailgun", assigned("mailgun", "key-<H>{32}")),
    Detector("mailgun-pub-key", "mailgun", assigned("mailgun", "pubkey-<H>{32}")),
    Detector("mailgun-signing-key", "mailgun", assigned("mailgun", "<G>{32}-<G>{8}-<G>{8}")),
    Detector("mapbox-api-token", "mapbox", assigned("mapbox", r"pk\.<A>{60}\.<A>{22}")),
    Detector("mattermost-access-token", "mattermost", assigned("mattermost", "<A>{26}")),
    Detector("messagebird-api-token", "bird", assigned("message[_-]?bird", "<A>{25}")),
    Detector("messagebird-client-id", "bird", assigned("message[_-]?bird", "<UUID>")),
    Detector("netlify-access-token", "netlify", assigned("netlify", "<E>{40,46}")),
    Detector("new-relic-browser-api-token", "relic", assigned("new[_-]?relic", "NRJS-<H>{19}")),
    Detector("new-relic-insert-key", "relic", assigned("new[_-]?relic", "NRII-[a-z0-9-]{32}")),
    Detector("new-relic-user-api-id", "relic", assigned("new[_-]?relic", "<A>{64}")),
    Detector("new-relic-user-api-key", "relic", assigned("new[_-]?relic", "NRAK-<A>{27}")),
    Detector("nytimes-access-token", "nytimes york", assigned("nytimes|newyorktimes|new-york-times,", "<E>{32}")),
    Detector("okta-access-token", "okta", assigned(usual_cases("okta"), "00<E>{40}"), 4),
    Detector("plaid-api-token", "plaid", assigned("plaid", "access-(?:sandbox|development|production)-<UUID>")),
    Detector("plaid-client-id", "plaid", assigned("plaid", "<A>{24}"), 3.5),
    Detector("plaid-secret-key", "plaid", assigned("plaid", "<A>{30}"), 3.5),
    Detector("privateai-api-token", "privateai private_ai private-ai", assigned("private[_-]?ai", exact("<l>{32}")), 3),
    Detector("rapidapi-access-token", "rapidapi", assigned("rapidapi", "<W>{50}")),
    Detector("sendbird-access-id", "sendbird", assigned("sendbird", "<UUID>")),
    Detector("sendbird-access-token", "sendbird", assigned("sendbird", "<H>{40}")),
    Detector("sentry-access-token", "sentry", assigned("sentry", "<H>{64}"), 3),
    Detector("sidekiq-secret", "contribsys", assigned("bundle_(?:enterprise|gems)__contribsys__com", "<H>{8}:<H>{8}")),
    Detector("snyk-api-token", "snyk", assigned("snyk[_.-]?(?:(?:api|oauth)[_.-]?)?(?:key|token)", "<UUID>")),
    Detector("sonar-api-token", "sonar", assigned("sonar[_.-]?(?:login|token)", "(?:sq[upa]_)?<E>{40}")),
    Detector("squarespace-access-token", "squarespace", assigned("squarespace", "<UUID>")),
    Detector("sumologic-access-id", "sumo", assigned(usual_cases("sumo"), exact("su<A>{12}")), 3),
    Detector("sumologic-access-token", "sumo", assigned(usual_cases("sumo"), "<A>{64}"), 3),
    Detector("telegram-bot-api-token", "telegr", assigned("telegr", exact(r"\d{5,16}:A<W>{34}"))),
    Detector("travisci-access-token", "travis", assigned("travis", "<A>{22}")),
    Detector("twitch-api-token", "twitch", assigned("twitch", "<A>{30}")),
    Detector("twitter-access-secret", "twitter", assigned("twitter", "<A>{45}")),
    Detector("twitter-access-token", "twitter", assigned("twitter", r"\d{15,25}-<A>{20,40}")),
    Detector("twitter-api-key", "twitter", assigned("twitter", "<A>{25}")),
    Detector("twitter-api-secret", "twitter", assigned("twitter", "<A>{50}")),
    Detector("twitter-bearer-token", "twitter", assigned("twitter", "A{22}[a-z0-9%]{80,100}")),
    Detector("typeform-api-token", "typeform", assigned("typeform", r"tfp_[\w=.-]{59}")),
    Detector("yandex-access-token", "yandex", assigned("yandex", r"t1\.<W>+={0,2}\.<W>{86}={0,2}")),
    Detector("yandex-api-key", "yandex", assigned("yandex", "AQVN<W>{35,38}")),
    Detector("yandex-aws-access-token", "yandex", assigned("yandex", "YC<W>{38}")),
    Detector("zendesk-secret-key", "zendesk", assigned("zendesk", "<A>{40}")),
    # With a structure of their own
    Detector(
        "atlassian-api-token",
        "atlassian confluence jira atatt3",
        assigned(usual_cases("atlassian", "confluence", "jira"), "<A>{20}<H>{4}") + "|" + stopped("(?i)ATATT3<E>{186}"),
        3.5,
    ),
    Detector(
        "azure-ad-client-secret", "q~", r"""(?:^|[\\'"`\s>=:(,)])([\w~.]{3}\dQ~[\w~.-]{31,34})(?:$|[\\'"`\s<),])""", 3
    ),
    Detector(
        "curl-auth-header",
        "curl",
        rf"""\bcurl\b(?:.*?|.*?(?:[\r\n]{{1,2}}.*?){{1,5}})[ \t\n\r](?:-H|--header)(?:=|[ \t]{{0,5}})"""
        rf"""(?:"{_CURL_HEADER}"|'{_CURL_HEADER}')(?:\B|\s|$)""",
        2.75,
    ),
    Detector(
        "curl-auth-user",
        "curl",
        rf"\bcurl\b(?:.*|.*(?:[\r\n]{{1,2}}.*){{1,5}})[ \t\n\r](?:-u|--user)(?:=|[ \t]{{0,5}})({_CURL_LOGIN})(?:\s|$)",
        2,
        _CURL_PLACEHOLDER,
    ),
    Detector("jwt-base64", "zxlk", rf"\b(ZXlK(?P<judged>{_JWT_FIELDS})[\w+/\\\r\n-]{{40,}}={{0,2}})", 2),
    Detector(
        "microsoft-teams-webhook",
        "webhookb2",
        rf"https://<l>+\.webhook\.office\.com/webhookb2/{_TEAMS_ID}@{_TEAMS_ID}/IncomingWebhook/<l>{{32}}/{_TEAMS_ID}",
    ),
    Detector("openshift-user-token", "sha256~", r"\b(sha256~<W>{43})(?:[^\w-]|$)", 3.5),
    Detector(
        "private-key",
        "-----begin",
        r"(?is)-----BEGIN[ \w-]{0,100}PRIVATE KEY(?: BLOCK)?-----.{64,}?KEY(?: BLOCK)?-----",
    ),
    Detector(
        "sentry-org-token",
        "sntrys_eyjpyxqio",
        r"\b(sntrys_eyJpYXQiO<B>{10,200}(?:LCJyZWdpb25fdXJs|InJlZ2lvbl91cmwi|cmVnaW9uX3VybCI6)"
        r"<B>{10,200}={0,2}_<B>{43})(?:[^A-Za-z0-9+/]|$)",
        4.5,
    ),
    Detector(
        "sidekiq-sensitive-url",
        "contribsys",
        r"(?i)\bhttps?://(<H>{8}:<H>{8})@(?:gems|enterprise)\.contribsys\.com(?:[/#?:|]|$)",
    ),
)
