//! Keys are put together at run time, so that no scanner finds one in this file.

use super::*;

const BASE62: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const HEX: &str = "0123456789abcdef";

fn random(rng: &mut fastrand::Rng, alphabet: &str, len: usize) -> String {
    (0..len).map(|_| char::from(alphabet.as_bytes()[rng.usize(..alphabet.len())])).collect()
}

/// `template` with `secret` at each `§` must come back with a mask there and nothing else changed.
#[track_caller]
fn assert_masked(templates: &[&str], secrets: &[&str]) {
    let cases = templates.iter().flat_map(|template| secrets.iter().map(move |secret| (template, secret)));
    let wrong: Vec<_> = cases
        .map(|(template, secret)| (mask(&template.replace('§', secret)).into_owned(), template.replace('§', MASK)))
        .filter(|(masked, expected)| masked != expected)
        .map(|(masked, _)| masked)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn armour(edge: &str, kind: &str) -> String {
    format!("-----{edge} {}-----", kind.replace('_', concat!("PRIVATE", " KEY")))
}

#[test]
fn provider_keys_are_named_and_masked_wherever_they_stand() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let url_safe = &format!("{BASE62}-_");
    for _ in 0..20 {
        let jwt = format!("{}.eyJ{}.", random(rng, BASE62, 17), random(rng, url_safe, 40));
        for (prefix, alphabet, len, what) in [
            ("sk-", HEX, 32, "API key"),
            ("sk-", BASE62, 48, "API key"),
            ("sk-proj-", url_safe, 120, "OpenAI"),
            ("sk-ant-api03-", url_safe, 95, "Anthropic"),
            ("ghp_", BASE62, 36, "GitHub"),
            ("github_pat_11AB_", BASE62, 59, "GitHub"),
            ("glpat-", BASE62, 20, "GitLab"),
            ("AKIA", UPPER, 16, "AWS"),
            ("AIza", url_safe, 35, "Google"),
            ("xoxb-1234567890-", BASE62, 24, "Slack"),
            ("sk_live_", BASE62, 24, "Stripe"),
            ("npm_", BASE62, 36, "npm"),
            ("pypi-Ag", url_safe, 80, "PyPI"),
            ("hf_", BASE62, 34, "Hugging Face"),
            ("SG.a1.", url_safe, 66, "SendGrid"),
            ("LTAI", BASE62, 20, "Alibaba"),
            ("AKID", BASE62, 32, "Tencent"),
            ("csk-", HEX, 48, "API key"),
            ("tgp_v1_", url_safe, 43, "API key"),
            ("jina_", BASE62, 60, "API key"),
            ("vcp_", BASE62, 56, "access token"),
            ("dp.st.prd.", BASE62, 43, "access token"),
            (&format!("{}JQQJ99", random(rng, BASE62, 52)), BASE62, 26, "Azure"),
            (&format!("{}.atlasv1.", random(rng, BASE62, 14)), BASE62, 67, "Terraform"),
            (&format!("{}.Z", random(rng, HEX, 32)), BASE62, 15, "Zhipu"),
            ("SK", HEX, 32, "Twilio"),
            ("abc8Q~", BASE62, 34, "Azure"),
            ("123456789:AA", BASE62, 33, "Telegram"),
            (&format!("eyJ{jwt}"), url_safe, 43, "JSON Web Token"),
        ] {
            let key = format!("{prefix}{}", random(rng, alphabet, len));
            assert!(find(&key).is_some_and(|found| found.contains(what)), "{key}");
            assert_masked(&["§", "use § here", "用§登录", "x=§", r#"["a\n§"]"#, "(§)", "token: '§'"], &[&key]);
        }
    }
    let github = format!("token = ghp_{}", random(rng, BASE62, 36));
    assert_eq!(find(&github), Some("a GitHub token"));
}

#[test]
fn assigned_passwords_are_masked_in_every_syntax() {
    assert_masked(
        &[
            "DB_PASSWORD=§",
            "export PGPASSWORD=§ && psql",
            "db:\r\n  password: §\r\n  port: 5432",
            "db:\n  password: |\n    §\n  port: 5432",
            "password: >-\r\n  §\r\n",
            "- name: DB_PASSWORD\n  value: |-\n    §",
            "  - MYSQL_ROOT_PASSWORD=§",
            "[db]\npassword = §\n",
            "spring.datasource.password=§",
            r#"{"user":"app","password":"§"}"#,
            r#"{"body":"{\"password\":\"§\"}"}"#,
            "<password>§</password>",
            r#"<add key="DbPassword" value="§"/>"#,
            "- name: DB_PASSWORD\n  value: §",
            "const dbPassword = '§';",
            r#"const DB_PASSWORD: &str = "§";"#,
            r#"password := "§""#,
            "'password' => '§',",
            "config['password'] = \"§\"",
            "define('DB_PASSWORD', '§');",
            "source.setPassword(\"§\");",
            "connect(user=app, password=§)",
            "tool --password § --verbose",
            "tool --db-password=§",
            "mysql -u root -p§ shop",
            "curl -u admin:§ localhost",
            "sshpass -p '§' ssh box",
            "CREATE USER app IDENTIFIED BY '§';",
            "Server=db;User Id=sa;Password=§;Encrypt=true",
            "postgres://app:§@db:5432/shop",
            "redis://:§@cache",
            "app:§@tcp(db:3306)/shop",
            "${DB_PASSWORD:-§} ${DB_PASSWORD:§}",
            "The staging password is §.",
            "**Password:** `§`",
            "数据库密码：§，请勿外传",
            "密码是§",
            "登录密码为“§”",
            "密码改成§",
            "密码：\u{3000}§",
            "пароль: §",
            "the password for the staging database was §",
            "| password | § |",
            "process.env.DB_PASSWORD || '§'",
            "const DB_PASSWORD =\n  '§';",
            "let password = String::from(\"§\");",
            "password: &shared §",
            "<Password>\n  §\n</Password>",
            "<password><![CDATA[§]]></password>",
            r#"<property name="password"><value>§</value></property>"#,
            "<key>Password</key>\n<string>§</string>",
            "get(url, auth=('app', '§'))",
            "ConvertTo-SecureString '§' -AsPlainText",
            "IDENTIFIED WITH caching_sha2_password BY '§';",
            "jdbc:oracle:thin:app/§@db:1521/shop",
            "podman login -u app -p § registry",
            "sqlcmd -U sa -P §",
            "echo § | sudo -S make install",
            "cd app && echo -n '§'|docker login -u app --password-stdin registry",
            r#"Run `printf '%s\n' "§" | passwd --stdin app` first"#,
            "sudo -S make install <<< '§'",
            "RUN echo 'root:§' | sudo chpasswd",
            "new PDO(dsn('a', 'b'), $user,\n  '§', [1])",
            "smtp.login(\"app\", \"§\")",
            "DriverManager.getConnection(url, \"app\", \"§\")",
            "db password: §, port 5432",
            "Log in with admin / §.",
            "Use user deploy, password § on staging",
            "用 admin/§ 登录后台",
            "requirepass §",
        ],
        &Vec::from_iter(
            "hunter2 S3cr3t!Pass p@ssw0rd#2024 Xk29fLq0ZpW7vB3n Admin@123 password123 Swordfish marzipanotter"
                .split(' '),
        ),
    );
    assert_masked(
        &["DB_PASSWORD=§", "password: §", "password = §", "api_key = '§'", "amqp://app:§@mq", "use password=§ there"],
        &["tiger", "correct-horse-battery", "mysecretpassword", "SuperSecret", "BLUE_HERON", "Password1", "blue.heron"],
    );
    assert_masked(&["password = \"§\""], &["correct horse battery staple", "Größe2024!", "1234"]);
    assert_masked(&["postgres://postgres:§@db.shop.com/shop"], &["postgres"]);
}

#[test]
fn a_kubernetes_secret_loses_every_value_and_its_neighbours_none() {
    let templates = [
        "kind: Secret\nmetadata:\n  name: shop\ndata:\n  a: § # old\n\n  b: '§'\n---\nkind: ConfigMap\ndata:\n  c: abcd",
        "items:\r\n- data:\r\n    a: abcd\r\n- data:\r\n    a: §\r\n  kind: Secret\r\n- data:\r\n    a: abcd",
        "kind: \"Secret\"\nstringData:\n  app.ini: |\n    §\n    §\n  b: {{ .Values.b }}\ntype: Opaque",
        "{\n  \"data\": {\n    \"a\": \"§\",\n    \"b\": \"§\"\n  },\n  \"kind\": \"Secret\"\n}",
        r#"{"data":{"a":"§","b":"§"},"kind":"Secret","metadata":{"name":"shop"}}"#,
        "kind: Secret\ndata: {a: §, b: §}\n---\nkind: SecretStore\ndata:\n  a: abcd",
    ];
    assert_masked(&templates, &["YWRtaW4=", "c2hvcA==", "shop"]);
}

#[test]
fn generated_values_are_masked_under_any_secret_name() {
    let rng = &mut fastrand::Rng::with_seed(2);
    for _ in 0..30 {
        let (hex, mixed) = (random(rng, HEX, 32), random(rng, BASE62, 40));
        let padded = format!("{}==", random(rng, &format!("{BASE62}+/"), 86));
        assert_masked(
            &[
                "aws_secret_access_key = §",
                "token: §",
                "X-Api-Key: §",
                "Authorization: token §",
                "API key: §",
                "MAPS_KEY=§",
                "SECRET_KEY_BASE=§",
                "Authorization: Bearer §",
                "//registry.example/:_authToken=§",
                "AccountName=shop;AccountKey=§;EndpointSuffix=example",
                "https://example.com/a?sv=1&sig=§&se=2",
                "client_secret='§'",
                "密钥：§",
                "echo § | gh auth login --with-token",
                "app:\n  secret: |\n    §\n    §\n    §\n  other:\n    word",
                "token: >-\r\n  §\r\n  §\r\nnext",
            ],
            &[&hex, &mixed, &padded],
        );
    }
    assert_masked(&["aws_secret_access_key=§"], &[concat!("qLmnoPRstuvWXY/B4ZKLM", "/cDefGhijKLMNOPQRST")]);
    let long = random(rng, BASE62, 3000);
    assert_masked(&["SESSION_TOKEN=§ run", "token = \"§\""], &[&long]);
    assert_masked(&["Authorization: Basic §"], &[concat!("YWRtaW46", "aHVudGVyMg==")]);
    let hook = format!("services/T0123ABCD/B0123ABCD/{}", random(rng, BASE62, 24));
    assert_masked(&["https://hooks.slack.com/§"], &[&hook]);
    let pair = format!("AKIA{},{}", random(rng, UPPER, 16), random(rng, BASE62, 40));
    assert_eq!(mask(&pair), "[secret],[secret]");
}

#[test]
fn private_key_bodies_go_and_their_lines_stay() {
    let line = random(&mut fastrand::Rng::with_seed(3), BASE62, 64);
    for kind in ["_", "RSA _", "OPENSSH _", "PGP _ BLOCK"] {
        let (begin, end) = (armour("BEGIN", kind), armour("END", kind));
        let templates = [
            format!("{begin}\n§\n§\n{end}\nafter"),
            format!("{begin}\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: DES-EDE3-CBC,0A1B\r\n\r\n§\r\n{end}"),
            format!(r#"{{"private_key": "{begin}\n§\n§\n{end}\n", "id": 1}}"#),
            format!("key = \"{begin}\\n\" +\n  \"§\\n\" +\n  \"{end}\""),
            format!("PRIVATE_KEY={begin} § § {end}"),
            format!("# {begin}\n# §\n# §\n\nThe rest of the page stays as it is."),
        ];
        assert_masked(&templates.each_ref().map(String::as_str), &[&line]);
        assert_eq!(mask(&format!("{begin}\n{line}\nAb==\n{end}")), format!("{begin}\n{MASK}\n{MASK}\n{end}"));
        assert_eq!(find(&format!("pem.replace(\"{begin}\", \"\").replace(\"{end}\", \"\")")), None);
    }
}

#[test]
fn code_and_prose_are_left_alone() {
    let texts = r#"token = get_token(request)
password: string
password: Option<String>,
password = self.password
password=new_password,
password = password1
self.password = kwargs["password"]
token = tokens[0]
secret = base64.b64decode(raw)
const apiKey = process.env.OPENAI_API_KEY;
password: &'a str
token: Token::Ident,
api_key: ApiKeyV2Config
cancelToken: defaultToConfig2,
the widget identified by `selector`
PASSWORD=${DB_PASSWORD}
PASSWORD=$DB_PASSWORD
PASSWORD=$(cat /run/secrets/db)
password: "{{secret}}"
token: ${{ secrets.GITHUB_TOKEN }}
api_key = "<your-key>"
API_KEY=your-api-key-here
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
password = "********"
max_tokens=4096
"registry-auth-token": "5.0.2-beta.1"
existingSecret: postgres-credentials
Bearer token-based-authentication
token_limit: 100000000
password_file: /run/secrets/db_password
PWD=/home/dev/shop2
commit 3f786850e387550fdab836ed7e6dc881de23001b
key: 3f786850e387550fdab836ed7e6dc881de23001b
id = "1e45375b-ef24-43dc-9ae5-d9824d2b2fde"
"password": "Password"
"password": "Mot de passe"
"password": "Contraseña"
"password": "请输入6位密码"
"forgotPassword": "forgot-link"
password: "Must be at least 8 characters"
RESET_PASSWORD = "auth/reset-password"
API_KEY_HEADER = "X-Api-Key"
print("password=" + value + "!")
the token: refresh it first
password: required
The password is stored as argon2 or sha256.
Use Bearer authentication or Basic authentication.
Authorization: Bearer ${token}
密码：必须包含大写字母
密码：bcrypt 加密后保存
postgres://user:password@localhost:5432/shop
https://example.com:8080/users/@me
ssh://git@example.com:22/shop.git
mysql -u root -p shop_production
pip install sk-learn-pipeline-helpers-extra
task-3f786850e387550fdab836ed7e6dc881
--- PASS: TestHTTP2Server (0.00s)
first_pass = compile_stage1
type CommaToken = CommaToken$1;
secret: this.#secret
password = Some(stored2024)
<a href="/password">forgotten</a>
| password | varchar(255) |
re_match_utf8string2_or_fail and secret_manager_client_for_region_useast1
echo "$REGISTRY_TOKEN" | docker login --password-stdin
cat token2.txt | gh auth login --with-token
echo reboot2 | sudo -s
echo started2 || sudo -S true
SKPaymentTransactionObserverDelegate2
3f786850e387550fdab836ed7e6dc881.0123456789abcdef.js
npm_config_registry and hf_hub_download
postgres://postgres:postgres@localhost/dev and amqp://shop:shop@mq
POSTGRES_PASSWORD: postgres
token: see the vault
Omit `--password` and `--key`, or send &quot;X-Api-Key: your-key&quot;</b>
setting_lost_password: Hukattu tunnus
password: stored in the team vault
The password field must be hashed, and the password is never logged.
The admin password is rotated monthly; the API key is read-only.
Log in with Google / GitHub, or sign in with username / password
login: see src/auth and admin/users
登录后跳转到 admin/dashboard
密码用 argon2 哈希，密码 hash 之后再存
"Client Secret": "Klientens hemmelige kode"
login(user, 'oidc') and connect(host, port, timeout)
new PDO($dsn, 'root', getenv('DB_PASSWORD'))"#;
    let changed: Vec<_> = texts.lines().filter(|text| !matches!(mask(text), Cow::Borrowed(_))).collect();
    assert!(changed.is_empty(), "{changed:#?}");
    assert_eq!(find(texts), None);
}

#[test]
fn any_text_is_masked_once_and_keeps_its_lines() {
    let rng = &mut throughline_testing::fuzz::rng(4);
    let pieces = "password¦token¦API_KEY¦key¦密码¦：¦=¦: ¦ ¦\n¦\r\n¦\"¦'¦\\¦\\n¦://¦:¦@¦/¦sk-¦ghp_¦AKIA¦eyJ¦.¦Bearer ¦Basic ¦\
        hunter2¦é¦“¦”¦<¦>¦(¦,¦;¦&¦-¦[secret]¦mysql -p¦curl -u ¦@tcp(¦value¦Q~¦Version:¦ is ¦sig=¦: |\n ¦\
        name=\"¦</key>¦<string>¦| ¦||¦ for ¦Some(¦auth=(¦jdbc:oracle:thin:¦echo ¦sudo -S¦<<<¦chpasswd¦JQQJ99¦\u{3000}¦\
        kind: Secret¦data:¦\n  ¦{¦login(¦login ¦admin";
    let mut pieces: Vec<_> = pieces.split('¦').map(String::from).collect();
    pieces.extend([armour("BEGIN", "_"), armour("END", "_"), random(rng, BASE62, 40), random(rng, UPPER, 16)]);
    for _ in throughline_testing::fuzz::rounds(20_000) {
        let text: String = (0..rng.usize(..16)).map(|_| pieces[rng.usize(..pieces.len())].as_str()).collect();
        let masked = mask(&text);
        assert_eq!(find(&masked), None, "{text:?}");
        assert_eq!(find(&text).is_some(), masked != text, "{text:?}");
        assert_eq!(masked.matches('\n').count(), text.matches('\n').count(), "{text:?}");
    }
}

#[test]
fn secret_files_are_told_from_source() {
    let secret = ".env app/.ENV.local prod.env prod.env.local .env.bak credentials.xlsx certs/a.PEM tls.key a.p12 id_rsa id_ed25519_work \
        .npmrc .netrc .pypirc infra/terraform.tfstate terraform.tfstate.backup .aws/credentials config/secrets.yml \
        client_secret_1.json .docker/config.json .ssh/deploy";
    let source = "env.ts secrets.py keys.go credentials.rs id_rsa.pub vite.env.ts .env/lib.py docs/secrets.md \
        .env.example .env.local.sample environment.yml key keyboard.json";
    for path in secret.split(' ') {
        assert!(is_secret_file(path), "{path}");
    }
    for path in source.split(' ') {
        assert!(!is_secret_file(path), "{path}");
    }
}
