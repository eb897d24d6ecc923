package programs

// Client says how a program's arguments choose its HTTP method. Its options are only those whose bearing
// on the method is known, so any other, such as curl's --next, --config or --proxy, leaves that in doubt.
// The effects are:
//
//	method           the value is the method
//	POST, PUT, HEAD  the method, unless one is named
//	data, to-query   POST, unless the second puts the data in the URL
//	header, field    the value is a header, or part of one
//	url              the value is a URL
//	no-input         standard input is not sent
type Client struct {
	Program
	// Subcommand, if set, must be the first argument.
	Subcommand string
	// Settings are the variables that lead it to further options, or to another host.
	Settings Set
	// Items says that its operands are [METHOD] URL [ITEM...], as HTTPie's are.
	Items bool
	// API, if set, is the URL that its operand is relative to.
	API string
}

const clientSettings Set = "HOME XDG_CONFIG_HOME http_proxy https_proxy all_proxy " + HostVariables + " "

// clients are found by a program's usual name.
var clients = []Client{
	{Settings: clientSettings + "CURL_HOME", Program: Program{Names: "curl", Exact: true, options: `-X|--request=method -I|--head:HEAD
		-T|--upload-file=PUT -F|--form,--form-string=POST -d|--data,--data-raw,--data-binary,--data-ascii,--data-urlencode,--json=data -G|--get:to-query
		-H|--header=header -A|--user-agent,-e|--referer,-b|--cookie,-r|--range,--oauth2-bearer=field --url=url
		-o|--output,--output-dir,-w|--write-out,-D|--dump-header,-c|--cookie-jar,-u|--user,-m|--max-time,--connect-timeout,-C|--continue-at=
		--retry,--retry-delay,--retry-max-time,--max-redirs,--max-filesize,--limit-rate,--proto,--cacert,--capath,-E|--cert,--key,--url-query=
		-s|--silent,-S|--show-error,-f|--fail,--fail-with-body,-L|--location,-k|--insecure,-v|--verbose,-i|--include|--show-headers,-q|--disable
		-O|--remote-name,-J|--remote-header-name,--create-dirs,-g|--globoff,-N|--no-buffer,--compressed,--no-progress-meter,-#|--progress-bar
		--retry-all-errors,--retry-connrefused,--http1.0,--http1.1,--http2,--tlsv1.2,--tlsv1.3,-4|--ipv4,-6|--ipv6,-n|--netrc,-Z|--parallel`}},
	{Settings: clientSettings + "WGETRC SYSTEM_WGETRC", Program: Program{Names: "wget", Exact: true, options: `--method=method
		--post-data,--post-file=POST --header=header -U|--user-agent,--referer=field
		--body-data,--body-file,-O|--output-document,-P|--directory-prefix,-o|--output-file,--user,--password,--http-user,--http-password=
		-t|--tries,-T|--timeout,--connect-timeout,--read-timeout,--waitretry,--limit-rate,--max-redirect,--progress,--ca-certificate,-n=
		-q|--quiet,-v|--verbose,--no-verbose,-c|--continue,-S|--server-response,--show-progress,--no-check-certificate,--content-disposition
		--spider,-N|--timestamping,--https-only,-4,-6`}},
	{Settings: clientSettings + "HTTPIE_CONFIG_DIR XH_CONFIG_DIR", Items: true, Program: Program{Names: "http", Exact: true, options: `
		-I|--ignore-stdin:no-input --raw=POST -a|--auth=field -A|--auth-type,-o|--output,-p|--print,--timeout=
		-j|--json,-f|--form,-b|--body,-h|--headers,-v|--verbose,-q|--quiet,-d|--download,-F|--follow,-S|--stream,--check-status`}},
	{Settings: clientSettings + "GH_HOST GH_CONFIG_DIR", Subcommand: "api", API: "https://api.github.com/", Program: Program{Names: "gh", Exact: true, options: `
		-X|--method=method -f|--raw-field,-F|--field,--input=POST -H|--header=header -q|--jq,-t|--template,--cache=
		-i|--include,--paginate,--slurp,--silent,--verbose`}},
}

// SpeakHTTPS are the names under which HTTPie and its like take a URL with no scheme for an https one.
const SpeakHTTPS Set = "https xhs"

// Client returns how the program chooses its method, or nil if that is not known.
func (p *Program) Client() *Client {
	name := p.Name()
	for i := range clients {
		if string(clients[i].Names) == name {
			return &clients[i]
		}
	}
	return nil
}
